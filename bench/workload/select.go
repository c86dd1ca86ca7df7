package workload

import (
	"fmt"
	"slices"
)

// Select gives the workloads that names picks, each by its own name, its
// series, its suite or "all". If there are rivals, the workloads keep only
// those, and Poolgen.
func Select(names, rivals []string) ([]Workload, error) {
	all := All()
	for _, name := range names {
		if !slices.ContainsFunc(all, func(w Workload) bool { return w.answersTo(name) }) {
			return nil, fmt.Errorf("no workload, sweep or suite is called %q; -list shows them", name)
		}
	}
	picked := slices.DeleteFunc(all, func(w Workload) bool { return !slices.ContainsFunc(names, w.answersTo) })
	if len(rivals) == 0 {
		return picked, nil
	}
	for _, rival := range rivals {
		if !slices.ContainsFunc(picked, func(w Workload) bool { return slices.Contains(w.Pools, rival) }) {
			return nil, fmt.Errorf("none of these workloads has a rival called %q; -list shows them", rival)
		}
	}
	for i, w := range picked {
		picked[i].Pools = slices.DeleteFunc(slices.Clone(w.Pools), func(pool string) bool {
			return pool != Poolgen && !slices.Contains(rivals, pool)
		})
	}
	return picked, nil
}

func (w Workload) answersTo(name string) bool {
	return name != "" && slices.Contains([]string{"all", string(w.Suite), w.Series, w.Name}, name)
}
