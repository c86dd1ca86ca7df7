package gen

import (
	"go/ast"
	"go/parser"
	"go/token"
	"strings"
	"testing"

	"github.com/dave/jennifer/jen"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestTypeExpressionsAreLimited(t *testing.T) {
	fields := func(n int) string { return strings.TrimSuffix(strings.Repeat("_,", n), ",") }
	for limit, pair := range map[string]struct{ within, past string }{
		"a type of 4097 bytes is over the limit of 4096": {strings.Repeat("x", 4096), strings.Repeat("x", 4097)},
		"over the limit of 32 levels":                    {strings.Repeat("*", 32) + "T", strings.Repeat("*", 33) + "T"},
		"over the limit of 10000 parts": {
			"struct{" + fields(50) + " struct{" + fields(10) + " T}}",
			"struct{" + fields(100) + " struct{" + fields(100) + " T}}",
		},
	} {
		_, err := parseTypeList(pair.within)
		require.NoError(t, err, limit)
		_, err = parseTypeList(pair.past)
		assert.ErrorContains(t, err, limit)
	}
}

// Whatever -type accepts is one line in a comment, and one type with no code in it.
func FuzzATypeStaysAType(f *testing.F) {
	for _, seed := range []string{
		"Conn,*net/textproto.Conn", "Batch[string,int]", "map[a.b/c-d.E][]byte", "<-chan <-chan int", "func(...time.Duration) func()",
		"struct{ A [2*N]byte `k:\"*/ a.B // \\\"c\\\".D\"`; b.C }", `['"'+1]struct{ A int "a.B" }`, "interface{ M(io.Reader); ~int | x }",
		"Conn\nfunc init() {}", "Conn; var x int", "Conn /* x */", `Conn"`, "[func() int { return 1 }()]byte", `"a".B`,
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		list, err := parseTypeList(text)
		if err != nil {
			return
		}
		for _, typ := range list {
			require.True(t, isOneLine(describe(typ.expr)))
			file := jen.NewFile("p")
			file.NoFormat = true
			file.Var().Id("_").Op("=").Add(exprCode(typ.expr))
			parsed, err := parser.ParseFile(token.NewFileSet(), "", file.GoString(), parser.ParseComments)
			if err != nil {
				continue // render refuses it
			}
			require.Empty(t, parsed.Comments)
			require.LessOrEqual(t, len(parsed.Decls), 1+min(len(parsed.Imports), 1))
			for n := range ast.Preorder(parsed) {
				switch n.(type) {
				case *ast.FuncLit, *ast.CallExpr, *ast.CompositeLit:
					t.Fatalf("%q became code:\n%s", text, file.GoString())
				}
			}
		}
	})
}
