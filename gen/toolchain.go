package gen

import (
	"golang.org/x/tools/go/packages"

	"github.com/poolgen/poolgen/internal/toolchain"
)

func (pkg *loadedPackage) blame(fault, advice string) error {
	return toolchain.Blame(pkg.config.Dir, fault, advice)
}

// isUnreadable reports whether p compiles, but into types that this build of poolgen cannot decode.
func isUnreadable(p *packages.Package) bool {
	return p != nil && p.Name != "" && !p.Types.Complete()
}
