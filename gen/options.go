package gen

import (
	"errors"
	"fmt"
	"go/token"
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// Options are the flags of one call, as the user typed them. An empty string
// is a flag that was not given.
type Options struct {
	Dir    string // the package's folder
	Type   string
	Name   string
	Output string
	Key    string

	Make, Activate, Validate, Passivate, Reset, Destroy string

	NoBench      bool
	BenchFactory string
	BenchUse     string
	Metrics      string
	Tags         string
}

// A request is one pool as the flags describe it, before the package is read.
type request struct {
	typ          typeExpr
	keyType      typeExpr // zero without -key
	stem         stem
	hookFlags    map[*hook]string
	benchFactory string
	benchUse     string
	outputs      []output // the pool's own file comes first
}

var (
	hookPattern = regexp.MustCompile(`^(?:` + importPathPattern + `\.)?` + identPattern + `$`)
	tagPattern  = regexp.MustCompile(`^[\pL\pN_.]+$`)
)

// requests checks every flag and gives one request for each type in the list.
func (o Options) requests() ([]request, error) {
	if strings.TrimSpace(o.Type) == "" {
		return nil, errors.New("-type is required: name the type to pool, as in -type Conn")
	}
	list, err := parseTypeList(o.Type)
	if err != nil {
		return nil, err
	}
	keyType, err := o.keyType()
	if err != nil {
		return nil, err
	}
	if err := errors.Join(o.checkSingleTypeFlags(len(list)), o.checkNames(), o.checkLists()); err != nil {
		return nil, err
	}
	requests := make([]request, len(list))
	for i, typ := range list {
		r := request{typ: typ, keyType: keyType, stem: stem(o.Name), hookFlags: o.hookFlags(), benchFactory: o.BenchFactory, benchUse: o.BenchUse}
		if r.stem == "" {
			if r.stem = stem(typ.ownName()); r.stem == "" {
				return nil, fmt.Errorf("-type %s: a literal or an instantiation has no name to give its pool; add -name, in a call for this type alone", typ.flag)
			}
		}
		if r.outputs, err = o.outputs(r.stem); err != nil {
			return nil, err
		}
		requests[i] = r
	}
	return requests, nil
}

func (o Options) keyType() (typeExpr, error) {
	switch {
	case o.Key == "":
		return typeExpr{}, nil
	case len(splitTypeList(o.Key)) > 1:
		return typeExpr{}, fmt.Errorf("-key %q: a pool has one key; for several parts, give a struct that holds them", o.Key)
	}
	return parseTypeFlag("-key", o.Key)
}

func (o Options) hookFlags() map[*hook]string {
	return map[*hook]string{
		makeHook: o.Make, activateHook: o.Activate, validateHook: o.Validate,
		passivateHook: o.Passivate, resetHook: o.Reset, destroyHook: o.Destroy,
	}
}

func (o Options) checkSingleTypeFlags(types int) error {
	for _, flag := range [][2]string{{"name", o.Name}, {"output", o.Output}, {"bench-factory", o.BenchFactory}, {"bench-use", o.BenchUse}} {
		if types > 1 && flag[1] != "" {
			return fmt.Errorf("-%s fits only one type, and -type lists %d; give that type a call of its own", flag[0], types)
		}
	}
	return nil
}

// checkNames checks the flags whose text becomes a name in the output.
func (o Options) checkNames() error {
	if o.Name != "" && (!token.IsIdentifier(o.Name+"Pool") || strings.Trim(o.Name, "_") == "") {
		return fmt.Errorf("-name %q: not the start of a Go name; give one such as Conn, for ConnPool", o.Name)
	}
	flags := o.hookFlags()
	for _, h := range hooks {
		if text := flags[h]; text != "" && !hookPattern.MatchString(text) {
			return fmt.Errorf("-%s %q: not a name; give a method, a function or importpath.Func, with no arguments", h.name, text)
		}
	}
	for _, flag := range [][3]string{
		{"bench-factory", o.BenchFactory, "a test file of the package"},
		{"bench-use", o.BenchUse, "the package or one of its test files"},
	} {
		switch name, text, home := flag[0], flag[1], flag[2]; {
		case text == "":
		case !token.IsIdentifier(text):
			return fmt.Errorf("-%s %q: not a name; give a function that %s declares", name, text, home)
		case o.NoBench:
			return fmt.Errorf("-%s has no use with -bench=false; drop one of them", name)
		}
	}
	return nil
}

func (o Options) checkLists() error {
	for _, system := range splitList(o.Metrics) {
		if !slices.Contains(metricsSystems, system) {
			return fmt.Errorf("-metrics %q: unknown system; give prometheus, otel or both", system)
		}
	}
	for _, tag := range splitList(o.Tags) {
		if !tagPattern.MatchString(tag) {
			return fmt.Errorf("-tags %q: not a build tag; list tags as for go build, as in -tags integration,sqlite", tag)
		}
	}
	return nil
}

func splitList(list string) []string {
	return strings.FieldsFunc(list, func(r rune) bool { return r == ',' || r == ' ' })
}

// isOneLine reports whether text can be shown, and put in a line comment, as it is.
func isOneLine(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool { return !unicode.IsPrint(r) || r == unicode.ReplacementChar })
}
