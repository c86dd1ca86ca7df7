// Package loans finds leases that are never ended, and pooled objects and their memory that outlive the loan.
//
// The package alias says what each function does with its inputs. With that, a search follows each loan along
// the paths of the function in which it starts, or turns up. A loan that leaves by a result or goes to a callback
// makes that function a lender, whose callers are searched in turn.
package loans

import (
	"go/types"
	"reflect"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/analysis/passes/ctrlflow"
	"golang.org/x/tools/go/ssa"

	"github.com/poolgen/poolgen/leasecheck/internal/alias"
	"github.com/poolgen/poolgen/leasecheck/internal/shape"
	"github.com/poolgen/poolgen/leasecheck/internal/traps"
)

// Analyzer reports nothing itself. Its result is a []analysis.Diagnostic, which may hold several for one line.
var Analyzer = &analysis.Analyzer{
	Name:       "poolloans",
	Doc:        "follow the loans of poolgen's pools",
	Requires:   []*analysis.Analyzer{ctrlflow.Analyzer, traps.Analyzer},
	FactTypes:  append(alias.FactTypes(), new(lender)),
	ResultType: reflect.TypeFor[[]analysis.Diagnostic](),
	Run:        run,
}

// A checker checks one package.
type checker struct {
	pass       *analysis.Pass
	program    *alias.Program
	report     *report
	capacities traps.Capacities

	lenders   map[*ssa.Function]*lender // of the functions that have been checked, or are being
	callbacks map[*ssa.Parameter]bool   // those that have been followed
}

func run(pass *analysis.Pass) (any, error) {
	isChecked := dealsInLoans(pass)
	c := &checker{
		pass:       pass,
		program:    alias.Build(pass, isChecked),
		report:     &report{pass: pass},
		capacities: pass.ResultOf[traps.Analyzer].(*traps.Result).Capacities,
		lenders:    map[*ssa.Function]*lender{},
		callbacks:  map[*ssa.Parameter]bool{},
	}

	if isChecked {
		for _, fn := range c.program.Functions {
			if fn.Parent() == nil || fn.Parent().Synthetic != "" {
				c.check(fn)
			}
		}

		c.exportLenders()
	}

	return c.report.findings, nil
}

// dealsInLoans reports whether a package names anything that starts or ends a loan.
func dealsInLoans(pass *analysis.Pass) bool {
	for _, object := range pass.TypesInfo.Uses {
		fn, isFunction := object.(*types.Func)
		if isFunction && (shape.LeaseMethod(fn) != "" || shape.PoolMethod(fn) != "") {
			return true
		}

		if isFunction {
			object = fn.Origin()
		}

		if object.Pkg() == nil || object.Pkg() == pass.Pkg {
			continue
		}

		var summary alias.Summary
		if pass.ImportObjectFact(object, new(lender)) || pass.ImportObjectFact(object, &summary) && summary.MayEnd() {
			return true
		}
	}

	return false
}

// check follows every loan in a function and its literals, once, and tells how the function lends.
func (c *checker) check(fn *ssa.Function) *lender {
	if known, ok := c.lenders[fn]; ok {
		return known
	}

	c.lenders[fn] = new(lender)
	if c.report.isPoolgens(fn) {
		return c.lenders[fn]
	}

	origins := c.originsIn(fn)
	for _, start := range origins {
		c.follow(start, functionBudget/len(origins))
	}

	for call := range alias.Instructions[*ssa.Call](fn) {
		c.followCallbacks(call)
	}

	for _, literal := range fn.AnonFuncs {
		c.check(literal)
	}

	return c.lenders[fn]
}
