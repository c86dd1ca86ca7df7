package upcalls

import (
	"go/ast"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"maps"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var standard = importer.Default()

// waysUp gives what Find makes of a package low with these declarations.
func waysUp(t *testing.T, declarations string) []string {
	fset := token.NewFileSet()
	file, err := parser.ParseFile(fset, "low.go", "package low; "+declarations, 0)
	require.NoError(t, err)

	low := Package{Syntax: []*ast.File{file}, Info: &types.Info{Types: map[ast.Expr]types.TypeAndValue{}}}
	config := types.Config{Importer: standard}
	low.Types, err = config.Check("low", fset, low.Syntax, low.Info)
	require.NoError(t, err)

	return slices.Collect(maps.Keys(Find([]Package{low})))
}

func TestEachWayUpIsFound(t *testing.T) {
	for declarations, want := range map[string][]string{
		`type Q struct{ Expire func() }`:                   {"low.Q.Expire"},
		`type Q struct{}; func (*Q) Init(cores func()) {}`: {"low.Q.Init(cores)"},
		`func Run(int, ...func()) {}`:                      {"low.Run(2)"},
		`func Claim() func() { return nil }`:               {"low.Claim() 1"},
		`var Hook func()`:                                  {"low.Hook"},
		`type Room = func()`:                               {"low.Room"},
		`type Room func(); type G struct{ R Room }`:        {"low.Room", "low.G.R"},

		`type B interface{ Keeps(); Settle() }; func Init(b B) {}`: {"low.B.Keeps", "low.B.Settle", "low.Init(b)"},
		`func Init(b interface{ Settle() }) {}`:                    {"low.Init(b)"},
		`import "io"; func Init(c io.Closer) {}`:                   {"low.Init(c)"},
		`func Run[T interface{ Settle() }](t T) {}`:                {"low.Run[T]"},
		`type Q[F ~func()] struct{ f F }`:                          {"low.Q[F]"},

		`type Q struct{ Jobs map[int][]chan *struct{ Do func() } }`:      {"low.Q.Jobs"},
		`import "sync"; type Q struct{ Spares sync.Pool }`:               {"low.Q.Spares"},
		`import "sync/atomic"; var Job atomic.Pointer[func()]`:           {"low.Job"},
		`type q struct{ Do func() }; func New() *q { return nil }`:       {"low.q.Do"},
		`type q struct{}; func (q) Set(f func()) {}; type Q struct{ q }`: {"low.q.Set(f)"},

		`type E struct{ Owner any }; type b interface{ Free() }; func (e *E) end() { e.Owner.(b).Free() }`: {"low.E.end asserts b"},
		`type E struct{ Owner any }; func end(e E) { copied := e.Owner; copied.(func())() }`:               {"low.end asserts func()"},
		`type b interface{ Free() }; func End(v any) { switch v.(type) { case nil, int, b: } }`:            {"low.End asserts b"},
		`func End(v any) { switch e := v.(type) { case error: _ = e.Error() } }`:                           {"low.End asserts error"},
	} {
		assert.ElementsMatch(t, want, waysUp(t, declarations), declarations)
	}
}

func TestDataIsNoWayUp(t *testing.T) {
	for _, declarations := range []string{
		`import "context"; func Run(ctx context.Context) error { return nil }`,
		`type E struct{ Owner any; Next *E }; func (e *E) Record() any { return e.Owner }`,
		`type E[T any] struct{ Owner T }`,
		`import "cmp"; func Min[T cmp.Ordered](a, b T) T { return a }`,
		`type Q struct{ job func() }; func (q *Q) locked(f func()) {}`,
		`type cache struct{ f func() }; func Get(v any) { _ = v.(*cache) }`,
		`func Is(err error) { _ = err.(interface{ Timeout() bool }) }`,
		`type Tree []Tree`,
	} {
		assert.Empty(t, waysUp(t, declarations), declarations)
	}
}
