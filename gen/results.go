package gen

import (
	"go/types"
	"slices"

	"github.com/dave/jennifer/jen"
)

// results is the shape of what a function returns, spelled for messages.
type results string

const (
	returnsNothing    results = "nothing"
	returnsError      results = "error"
	returnsBool       results = "bool"
	returnsValue      results = "V"
	returnsValueError results = "(V, error)"
	returnsAnything   results = "anything"
)

var errorType = types.Universe.Lookup("error").Type()

// matches asks for error itself: a nil *MyError would become an error that is not nil.
func (r results) matches(returned []types.Type, v value) bool {
	switch r {
	case returnsError:
		return len(returned) == 1 && types.Identical(returned[0], errorType)
	case returnsBool:
		return len(returned) == 1 && types.Identical(returned[0].Underlying(), types.Typ[types.Bool])
	case returnsValue:
		return len(returned) == 1 && types.AssignableTo(returned[0], v.typ)
	case returnsValueError:
		return len(returned) == 2 && types.AssignableTo(returned[0], v.typ) && types.Identical(returned[1], errorType)
	case returnsAnything:
		return true
	default:
		return len(returned) == 0
	}
}

// usedResults is what the glue takes from a function that returnsAnything. It drops the other results.
type usedResults struct {
	outOf     int
	failure   *result // nil if the function cannot fail
	wipedCopy *result // nil if it works in place
}

type result struct {
	position int
	typ      types.Type
}

// findUsedResults takes a nil receiver for a function. That of a promoted method is not V.
func findUsedResults(returned []types.Type, v value, receiver *types.Var) usedResults {
	used := usedResults{outOf: len(returned)}

	for position, typ := range returned {
		isReceiver := receiver != nil && types.Identical(typ, receiver.Type())
		isSelf := isReceiver || types.Identical(typ, v.typ)

		switch {
		case types.Identical(typ, errorType):
			used.failure = &result{position, typ}
		case isReceiver && !isOwnValue(typ): // as in func (b Bytes) Reset() Bytes, which cannot change b itself
			used.wipedCopy = &result{position, typ}
		case isSelf: // it is there so that calls can be chained, even if the object is an error
		case isErrorType(typ) && successOf(typ) != nil:
			used.failure = &result{position, typ}
		}
	}

	return used
}

// isErrorType leaves out the pool's own types, which do not exist yet, and so would pass for anything.
func isErrorType(t types.Type) bool {
	return pointee(t).Underlying() != types.Typ[types.Invalid] && types.AssignableTo(t, errorType)
}

// successOf spells the value of an error type that means no error, such as the 0 of a syscall.Errno. It is nil if there is none.
func successOf(t types.Type) *jen.Statement {
	basic, isBasic := t.Underlying().(*types.Basic)

	switch {
	case isBasic && basic.Info()&types.IsNumeric != 0:
		return jen.Lit(0)
	case isBasic && basic.Info()&types.IsString != 0:
		return jen.Lit("")
	case types.AssignableTo(types.Typ[types.UntypedNil], t):
		return jen.Nil()
	default:
		return nil
	}
}

// body spells the glue that makes the call on v, and acts on its results.
func (u usedResults) body(call, v *jen.Statement) []jen.Code {
	variables := slices.Repeat([]jen.Code{jen.Id("_")}, u.outOf)
	var steps []jen.Code

	if u.failure != nil { // compared before it is converted, as a nil *MyError would become an error that is not nil
		variables[u.failure.position] = jen.Id("failure")
		steps = append(steps, jen.If(jen.Id("failure").Op("!=").Add(successOf(u.failure.typ))).Block(jen.Return(jen.Id("failure"))))
	}
	if u.wipedCopy != nil {
		variables[u.wipedCopy.position] = jen.Id("wiped")
		steps = append(steps, jen.Op("*").Add(v).Op("=").Id("wiped"))
	}

	assignment := jen.List(variables...).Op(":=").Add(call)

	return slices.Concat([]jen.Code{assignment}, steps, []jen.Code{jen.Return(jen.Nil())})
}
