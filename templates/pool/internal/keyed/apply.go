//go:build go1.22

package keyed

import (
	"errors"
	"fmt"
	"slices"

	"github.com/poolgen/poolgen/templates/pool/internal/api"
)

// Apply is [api.ThingPoolConfig.Apply] for a keyed pool, where maxTotal is the cap on all keys together.
// The settings of PerKey may stand beside it, or in a table perKey, or have "perKey." before their names.
// It also reads commons-pool 2's maxTotalPerKey, maxIdlePerKey and minIdlePerKey.
func (c *KeyedThingPoolConfig) Apply(settings map[string]any) error {
	edited := *c

	assignments, tableErr := openNestedTable(api.Assignments("", settings))
	assignErr := api.Assign(&edited.PerKey, keyedNamesOf(&edited), assignments)
	if err := errors.Join(tableErr, assignErr); err != nil {
		return err
	}

	*c = edited

	return nil
}

// keyedNamesOf lists the names of c's fields. Its own maxTotal comes first, and so hides that of a plain pool.
func keyedNamesOf(c *KeyedThingPoolConfig) []api.KnownName {
	total := []api.KnownName{{Text: "maxTotal", Field: &c.MaxTotal}}

	bare := append(api.NamesOf(&c.PerKey),
		api.KnownName{Text: "maxTotalPerKey", Field: &c.PerKey.MaxActive},
		api.KnownName{Text: "maxIdlePerKey", Field: &c.PerKey.MaxIdle},
		api.KnownName{Text: "minIdlePerKey", Field: &c.PerKey.MinIdle},
	)

	prefixed := slices.Clone(bare)
	for i := range prefixed {
		prefixed[i].Text = "perKey." + prefixed[i].Text
	}

	return slices.Concat(total, bare, prefixed)
}

// openNestedTable replaces the table perKey with its lines, each under a name such as perKey.maxIdle.
func openNestedTable(assignments []api.Assignment) (flat []api.Assignment, err error) {
	for _, a := range assignments {
		if api.FoldName(a.Name) != "perkey" {
			flat = append(flat, a)
			continue
		}

		prefix := a.Name + "."
		switch table := a.Value.(type) {
		case nil:
		case map[string]any:
			flat = append(flat, api.Assignments(prefix, table)...)
		case map[any]any: // from some YAML decoders
			flat = append(flat, api.Assignments(prefix, table)...)
		case map[string]string:
			flat = append(flat, api.Assignments(prefix, table)...)
		default:
			const want = "want a table of settings, as a map[string]any"
			err = errors.Join(err, fmt.Errorf("ThingPool: %s has the type %T; %s", a.Name, table, want))
		}
	}

	return flat, err
}
