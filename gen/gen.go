// Package gen turns the options of one poolgen call into the files of its pools.
// It reads the user's package and writes nothing.
//
// A call takes one path, with a source file for each step:
//
//	options.go, typeexpr.go  check the flags' text, before anything is read
//	folder.go, load.go       parse the folder; type-check the package's declarations
//	value.go, key.go         resolve the pooled value, and the key of a keyed pool
//	hooks.go, defaults.go    bind the hooks that flags name, and Reset and Close
//	constraint.go            work out where all of those are built
//	take.go, meanings.go     find the struct's field for its lease, which gives it Take and Put
//	outputs.go, names.go     claim the file names and the Go names
//	splice.go, glue.go       rename the templates, and add what depends on the type
//
// Every refusal comes before splicing.
package gen

import (
	"fmt"
	"path/filepath"
)

// A File is the state that one file should be in.
type File struct {
	Path    string // Options.Dir joined with the file's name
	Current []byte // what it holds now; nil if it does not exist
	Wanted  []byte // what it should hold; nil if it should not exist
}

// A pool is all that is known about one pool once its request is resolved.
type pool struct {
	request
	value        value
	key          *key // nil without -key
	bindings     map[*hook]*binding
	builtOn      condition // where the type and its hooks exist
	keyedBuiltOn condition // where the key and its make exist too
	benchBuiltOn condition // where the -bench-factory exists too

	leaseField string   // the field in which Take keeps the lease, or ""
	leftOut    []string // the templates and twins that its files go without

	yielded        map[string]string // what the templates' private names become, if the package has them
	importNames    map[string]importName
	emptyInterface string // any, unless the package has its own
}

// Generate gives the files of the pools that o asks for. It includes those that
// are already current, and poolgen's old files that o no longer asks for.
// An error is a message for the user.
func Generate(o Options) ([]File, error) {
	requests, err := o.requests()
	if err != nil {
		return nil, err
	}
	pkg, err := load(o, requests)
	if err != nil {
		return nil, err
	}
	pools := make([]*pool, len(requests))
	for i, r := range requests {
		if pools[i], err = pkg.resolve(r); err != nil {
			return nil, err
		}
	}
	if err := pkg.claimOutputs(pools); err != nil {
		return nil, err
	}
	if err := pkg.claimNames(pools); err != nil {
		return nil, err
	}

	var files []File
	for _, p := range pools {
		for _, out := range p.outputs {
			file := File{Path: filepath.Join(o.Dir, out.name)}
			old := pkg.sources[out.name]
			if old != nil {
				file.Current = old.text
			}
			switch {
			case out.wanted:
				if file.Wanted, err = p.render(pkg.name, out); err != nil {
					return nil, fmt.Errorf("%s: poolgen wrote invalid Go, which is a bug in poolgen: %w", file.Path, err)
				}
			case old == nil || !pkg.mayReplace(old, p, out):
				continue
			}
			files = append(files, file)
		}
	}
	return files, nil
}

// resolve finds what r names in the package.
func (pkg *loadedPackage) resolve(r request) (*pool, error) {
	p := &pool{request: r}
	var err error
	if p.value, err = pkg.resolveValue(r.typ); err != nil {
		return nil, fmt.Errorf("-type %s: %w", r.typ.flag, err)
	}
	if r.keyType.expr != nil {
		if p.key, err = pkg.resolveKey(r.keyType); err != nil {
			return nil, fmt.Errorf("-key %s: %w", r.keyType.flag, err)
		}
	}
	if p.bindings, err = pkg.resolveHooks(p); err != nil {
		return nil, err
	}
	if p.builtOn, err = pkg.whereBuilt(p); err != nil {
		return nil, err
	}
	if err := pkg.resolveTake(p); err != nil {
		return nil, err
	}
	keyDeclared, err := pkg.whereDeclared(p.keyedReferences())
	if err != nil {
		return nil, err
	}
	p.keyedBuiltOn = p.builtOn.and(keyDeclared)
	if p.benchBuiltOn, err = pkg.resolveBenchmarks(p); err != nil {
		return nil, err
	}
	return p, nil
}
