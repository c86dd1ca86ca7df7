//go:build go1.22

package api

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
)

// Apply sets the fields that settings names, all or none, and leaves the rest. It takes a table from a JSON, YAML
// or TOML decoder, or strings from flags and the environment. A nil value leaves its field alone.
// A value that it can read but that has no meaning, such as a negative MaxWaiters, is refused by the pool.
//
// A name is a field's, or that of commons-pool 1 or 2, in any letter case, with "_", "-" and "." ignored.
// A duration is written as "1m30s" or "PT1M30S". It may be a bare number if it is zero or negative, or if its name
// ends in "Millis". A wait of zero that only commons-pool 2 would write, such as maxWaitMillis=0, means "do not
// wait" as it does there: it turns ThingPoolBlock into ThingPoolFail, until a later Apply gives another wait.
func (c *ThingPoolConfig) Apply(settings map[string]any) error {
	edited := *c
	if err := Assign(&edited, NamesOf(&edited), Assignments("", settings)); err != nil {
		return err
	}

	*c = edited

	return nil
}

// An Assignment is one line of the user's settings.
type Assignment struct {
	Name  string
	Value any
}

// Assignments lists a table in the order of its names, with prefix before each.
func Assignments[Name comparable, Value any](prefix string, table map[Name]Value) []Assignment {
	var list []Assignment
	for name, value := range table {
		list = append(list, Assignment{Name: prefix + fmt.Sprint(name), Value: value})
	}
	slices.SortFunc(list, func(a, b Assignment) int { return strings.Compare(a.Name, b.Name) })

	return list
}

// noWaitMark is the MaxWait beside a ThingPoolFail that stands for "block, but for no time". To the pool it is
// no limit, as any negative wait is. It tells the next Apply that a new wait is to bring the blocking back.
const noWaitMark = -2 * time.Nanosecond

// Assign makes each assignment to the field that its name stands for. Those fields include c's.
// It goes on past a fault, to name them all, so fields may have changed even if it fails.
func Assign(c *ThingPoolConfig, known []KnownName, assignments []Assignment) error {
	var faults []error
	namedAs := map[any]string{} // by field

	neverWaits := c.WhenExhausted == ThingPoolFail && c.MaxWait == noWaitMark
	if neverWaits { // go on from what the earlier table said
		c.WhenExhausted, c.MaxWait = ThingPoolBlock, 0
	}

	for _, a := range assignments {
		name, found := findName(known, a.Name)
		if !found {
			faults = append(faults, explainUnknown(known, a.Name))
			continue
		}

		if first, twice := namedAs[name.Field]; twice {
			err := fmt.Errorf("ThingPool: %q and %q are the same setting; give only one", first, a.Name)
			faults = append(faults, err)
		}
		namedAs[name.Field] = a.Name

		if a.Value == nil {
			continue
		}
		text := textOf(a.Value)
		if want := parseInto(name, text); want != "" {
			faults = append(faults, fmt.Errorf("ThingPool: %s is %q; want %s", a.Name, fmt.Sprint(a.Value), want))
		}

		// A wait of zero is for ever here and in commons-pool 1, and none at all in commons-pool 2.
		if name.Field == &c.MaxWait {
			isOfVersion2 := name.form == formMillis || name.form == formJavaDuration || isISODuration(text)
			neverWaits = c.MaxWait == 0 && isOfVersion2
		}
	}

	if neverWaits && c.WhenExhausted == ThingPoolBlock { // last, as the same table may ask to block
		c.WhenExhausted, c.MaxWait = ThingPoolFail, noWaitMark
	}

	return errors.Join(faults...)
}
