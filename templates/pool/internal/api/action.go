//go:build go1.22

package api

import (
	"fmt"
	"strings"
)

// ThingPoolAction is what Borrow does when the pool is exhausted. As text it is "fail", "block" or "grow".
type ThingPoolAction int

// The actions have commons-pool's numbers, so a zero config fails and does not hang.
const (
	ThingPoolFail  ThingPoolAction = iota // give ErrThingPoolExhausted
	ThingPoolBlock                        // wait in turn, for at most MaxWait
	ThingPoolGrow                         // make an object past MaxActive
)

func (a ThingPoolAction) hasName() bool { return a >= ThingPoolFail && a <= ThingPoolGrow }

// String returns the action's name.
func (a ThingPoolAction) String() string {
	if !a.hasName() {
		return fmt.Sprintf("ThingPoolAction(%d)", int(a))
	}

	return [...]string{"fail", "block", "grow"}[a]
}

// MarshalText returns the action's name, or an error if it has none.
func (a ThingPoolAction) MarshalText() ([]byte, error) {
	if !a.hasName() {
		const want = "want ThingPoolFail, ThingPoolBlock or ThingPoolGrow"
		return nil, fmt.Errorf("ThingPool: WhenExhausted is %d; %s", int(a), want)
	}

	return []byte(a.String()), nil
}

// UnmarshalText reads an action's name, in any letter case.
func (a *ThingPoolAction) UnmarshalText(text []byte) error {
	for action := ThingPoolFail; action <= ThingPoolGrow; action++ {
		if strings.EqualFold(string(text), action.String()) {
			*a = action
			return nil
		}
	}

	return fmt.Errorf("ThingPool: WhenExhausted is %q; want fail, block or grow", text)
}
