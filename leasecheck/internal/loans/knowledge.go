package loans

import (
	"go/constant"
	"go/token"
	"go/types"
	"maps"
	"strconv"

	"golang.org/x/tools/go/ssa"

	"github.com/poolgen/poolgen/leasecheck/internal/alias"
)

// A term stands for a value on one path. Values with equal terms are equal there.
// One of value, literal and role is set.
type term struct {
	value   ssa.Value
	literal string
	role    role
	negated bool
}

type role int

const (
	_ role = iota
	roleNil
	roleTrue
	roleError
	roleSuccess
)

var (
	null      = term{role: roleNil}
	yes       = term{role: roleTrue}
	no        = yes.not()
	theError  = term{role: roleError}   // of the borrow: nil, since a failed borrow holds no lease
	succeeded = term{role: roleSuccess} // a test of theError: true, for the same reason
)

func (t term) not() term { return t.negatedIf(true) }

func (t term) negatedIf(negate bool) term {
	t.negated = t.negated != negate
	return t
}

func (t term) isFrom(block *ssa.BasicBlock) bool {
	instruction, ok := t.value.(ssa.Instruction)
	return ok && instruction.Block() == block
}

// A question is something that a path may know about one term or two.
type question struct {
	asks string // one of the constants below, an operator, or the name of a function
	x, y term
}

const (
	identity = "is"
	content  = "holds"    // x is an address
	captured = "captured" // x is a variable's address
	member   = "member"   // field y of x, or its address
	element  = "element"  // the address of index y in x
)

// knowledge is what one path has shown. Its purpose is to rule out branches, so
// an answer that is out of date can hide a finding, and cannot cause one.
type knowledge map[question]term

func (k knowledge) term(value ssa.Value) term {
	if c, ok := value.(*ssa.Const); ok {
		switch {
		case c.Value == nil:
			return null
		case c.Value.Kind() == constant.Bool:
			return yes.negatedIf(!constant.BoolVal(c.Value))
		}
		return term{literal: c.Value.ExactString()}
	}
	return k.resolve(term{value: value})
}

func (k knowledge) resolve(t term) term {
	for t.value != nil {
		same, ok := k[question{asks: identity, x: term{value: t.value}}]
		if !ok {
			break
		}
		t = same.negatedIf(t.negated)
	}
	return t
}

func (k knowledge) bind(value ssa.Value, t term) {
	if t.value != value {
		k[question{asks: identity, x: term{value: value}}] = t
	}
}

// ask binds value to the answer to q. If there is none yet, value becomes the answer.
func (k knowledge) ask(value ssa.Value, q question, negated bool) {
	if answer, ok := k[q]; ok {
		k.bind(value, answer.negatedIf(negated))
	} else {
		k[q] = term{value: value, negated: negated}
	}
}

// assume records that a path takes the branch on which condition is true.
func (k knowledge) assume(condition term) {
	k.bind(condition.value, yes.negatedIf(condition.negated))
	for q, answer := range k {
		if q.asks == token.EQL.String() && answer == condition && q.x.value != nil && q.y.value == nil {
			k.bind(q.x.value, q.y.negatedIf(q.x.negated))
		}
	}
}

// enter forgets the values of an earlier visit to block, and gives its φ-nodes theirs.
func (k knowledge) enter(block *ssa.BasicBlock, edge int) {
	incoming := map[*ssa.Phi]term{}
	for _, instruction := range block.Instrs {
		if phi, ok := instruction.(*ssa.Phi); ok {
			incoming[phi] = k.term(phi.Edges[edge])
		}
	}
	maps.DeleteFunc(k, func(q question, answer term) bool {
		return q.x.isFrom(block) || q.y.isFrom(block) || answer.isFrom(block)
	})
	for phi, t := range incoming {
		if !t.isFrom(block) {
			k.bind(phi, t)
		}
	}
}

// evaluate learns the value of an instruction that has no effect.
func (k knowledge) evaluate(instruction ssa.Instruction) {
	switch v := instruction.(type) {
	case *ssa.BinOp:
		k.compare(v)
	case *ssa.FieldAddr:
		k.ask(v, question{member, k.term(v.X), integer(v.Field)}, false)
	case *ssa.Field:
		k.ask(v, question{member, k.term(v.X), integer(v.Field)}, false)
	case *ssa.IndexAddr:
		k.ask(v, question{element, k.term(v.X), k.term(v.Index)}, false)
	case *ssa.UnOp:
		switch v.Op {
		case token.NOT:
			k.bind(v, k.term(v.X).not())
		case token.MUL:
			k.ask(v, question{asks: content, x: k.term(v.X)}, false)
		}
	case *ssa.MakeInterface, *ssa.ChangeInterface, *ssa.ChangeType:
		if t := k.term(*v.Operands(nil)[0]); t == theError {
			k.bind(v.(ssa.Value), t)
		}
	}
}

// compare puts every comparison in terms of == and <, so that its opposite is recognised.
func (k knowledge) compare(v *ssa.BinOp) {
	x, y := k.term(v.X), k.term(v.Y)
	op, negated := token.LSS, v.Op == token.NEQ || v.Op == token.GEQ || v.Op == token.LEQ
	switch v.Op {
	case token.LSS, token.GEQ:
	case token.GTR, token.LEQ:
		x, y = y, x
	case token.EQL, token.NEQ:
		op = token.EQL
		if x == null || x.literal != "" || y == theError {
			x, y = y, x
		}
	default:
		k.ask(v, question{v.Op.String(), x, y}, false)
		return
	}
	if answer, ok := decide(op, x, y); ok {
		k.bind(v, answer.negatedIf(negated))
	} else {
		k.ask(v, question{op.String(), x, y}, negated)
	}
}

func decide(op token.Token, x, y term) (answer term, ok bool) {
	switch {
	case x == y:
		return yes.negatedIf(op != token.EQL), true
	case op == token.LSS:
		a, errA := strconv.Atoi(x.literal)
		b, errB := strconv.Atoi(y.literal)
		return yes.negatedIf(a >= b), errA == nil && errB == nil
	case x == theError && y == null:
		return succeeded, true
	case x == theError:
		return no, isNeverNil(y)
	case y == null:
		return no, isNeverNil(x)
	}
	return no, x.literal != "" && y.literal != ""
}

func (k knowledge) isNotNil(value ssa.Value) bool {
	isNil := k[nilness(k.term(value))]
	return isNeverNil(k.term(value)) || k.resolve(isNil) == no
}

func nilness(t term) question { return question{token.EQL.String(), t, null} }

func isNeverNil(t term) bool {
	switch v := t.value.(type) {
	case *ssa.Alloc, *ssa.MakeInterface, *ssa.MakeClosure, *ssa.MakeMap, *ssa.MakeSlice, *ssa.MakeChan:
		return true
	case *ssa.Call:
		name := alias.CalleeName(v.Common())
		return alias.IsError(v.Type()) && (name == "New" || name == "Errorf")
	case *ssa.UnOp:
		_, sentinel := v.X.(*ssa.Global)
		return sentinel && alias.IsError(v.Type())
	}
	return false
}

func integer(n int) term { return term{literal: strconv.Itoa(n)} }

// asLiteral gives the text of a constant, or "". A flag that is unknown is taken to say that all went well.
func (t term) asLiteral(of types.Type) string {
	if alias.IsBool(of) {
		return strconv.FormatBool(t != no)
	}

	return t.literal
}

// literalTerm undoes asLiteral.
func literalTerm(text string) term {
	switch text {
	case "true":
		return yes
	case "false":
		return no
	default:
		return term{literal: text}
	}
}
