package gen

import (
	"errors"
	"fmt"
	"go/token"
	"go/types"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// An output is a file that a pool has, or would have under other flags.
type output struct {
	name   string
	part   *part
	wanted bool // if not, an old copy is removed
}

// outputPattern is the names that the go command builds, and that a module may hold.
var outputPattern = regexp.MustCompile(`^[\pL\p{Nd}][\pL\p{Nd}_.+ -]*\.go$`)

func (o Options) outputs(s stem) ([]output, error) {
	name := s.snakeCase() + "_pool_gen.go"
	if o.Output != "" {
		var err error
		if name, err = o.outputName(); err != nil {
			return nil, fmt.Errorf("-output %q: %w", o.Output, err)
		}
	}
	base := strings.TrimSuffix(strings.TrimSuffix(name, ".go"), "_gen")
	keyed := o.Key != ""
	outputs := []output{{name, poolPart, true}, {base + "_gen_test.go", benchPart, !o.NoBench}, {base + "_keyed_gen.go", keyedPart, keyed}}
	for _, system := range metricsSystems {
		outputs = append(outputs, output{base + "_" + system + "_gen.go", exporterPart(system, keyed), slices.Contains(splitList(o.Metrics), system)})
	}
	return outputs, nil
}

// outputName reads -output, which is relative to the package's folder.
func (o Options) outputName() (string, error) {
	dir, err := filepath.Abs(o.Dir)
	if err != nil {
		return "", err
	}
	path := filepath.Clean(o.Output)
	if !filepath.IsAbs(path) {
		path = filepath.Join(dir, path)
	}
	switch name := filepath.Base(path); {
	case filepath.Dir(path) != dir:
		return "", fmt.Errorf("not in folder %s; give a bare file name, and the package's folder as the last argument", o.Dir)
	case !outputPattern.MatchString(name) || strings.HasSuffix(name, "_test.go"):
		return "", errors.New("not a file that go build would compile; give a name such as pool.go")
	default:
		return name, nil
	}
}

// hasOutput reports whether r would replace or remove old, which poolgen wrote.
func (r request) hasOutput(old *source) bool {
	return slices.ContainsFunc(r.outputs, func(out output) bool { return out.name == old.name && old.header.couldHead(out) })
}

func (r request) wants(p *part) bool {
	return slices.ContainsFunc(r.outputs, func(out output) bool { return out.part == p && out.wanted })
}

// claimOutputs checks that no pool's file would take the place of anything else.
// Names are compared without case, as the go command and some file systems do.
func (pkg *loadedPackage) claimOutputs(pools []*pool) error {
	claimed := map[string]*pool{}
	for _, p := range pools {
		for _, out := range p.outputs {
			if !out.wanted {
				continue
			}
			path := filepath.Join(pkg.dir, out.name)
			if other := claimed[strings.ToLower(out.name)]; other != nil {
				return fmt.Errorf("-type %s and -type %s both want %s; give one of them a call of its own, with -name", other.typ.flag, p.typ.flag, path)
			}
			claimed[strings.ToLower(out.name)] = p
			if info, err := os.Lstat(path); err == nil && !info.Mode().IsRegular() {
				return fmt.Errorf("%s is not a regular file; move it, or choose another file with -output", path)
			}
			if err := pkg.checkReplaceable(out, p); err != nil {
				return err
			}
		}
	}
	return nil
}

func (pkg *loadedPackage) checkReplaceable(out output, p *pool) error {
	name := out.name
	for _, old := range pkg.sources {
		if !strings.EqualFold(old.name, name) {
			continue
		}
		switch path := filepath.Join(pkg.dir, old.name); {
		case old.name != name:
			return fmt.Errorf("%s differs from %s only in case, which Go forbids; rename it, or choose another file with -output", path, name)
		case old.header == nil:
			return fmt.Errorf("%s was not written by poolgen; move it, or choose another file with -output", path)
		case !pkg.mayReplace(old, p, out):
			return fmt.Errorf("%s holds %s; choose another -name or -output, or delete that pool's files if it is not wanted", path, old.header.owner())
		}
	}
	return nil
}

// mayReplace reports whether old is an earlier state of p's file out: it has the same
// name or the same type, or its type is gone, as after a rename.
func (pkg *loadedPackage) mayReplace(old *source, p *pool, out output) bool {
	if old.header == nil || !old.header.couldHead(out) {
		return false
	}
	was, is := *old.header, p.header(out)
	typeIsGone := token.IsIdentifier(was.typ) && pkg.index[was.typ] == nil && types.Universe.Lookup(was.typ) == nil
	return was.stem == "" || was.stem == is.stem || was.typ == is.typ || typeIsGone
}
