package traps

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/tools/go/analysis"
)

func (p pool) findings() []analysis.Diagnostic {
	return slices.Concat(p.idleLeftBehind(), p.minIdleOutOfReach(), p.minIdleAboveTotal(), p.noMaintenance(),
		p.validateNeverRuns())
}

// idleLeftBehind finds a MaxActive that was raised without MaxIdle.
func (p pool) idleLeftBehind() []analysis.Diagnostic {
	active, idle := p.config.get(maxActive), p.config.get(maxIdle)
	isLeftAlone := !idle.IsChosen && idle.Value.isLimit()
	if !isLeftAlone || !active.IsChosen || !admitsMore(active.Value, idle.Value) {
		return nil
	}
	if p.isKeyed && !admitsMore(p.config.get(maxTotal).Value, idle.Value) {
		return nil
	}

	limit := strconv.FormatInt(active.Value.Number, 10)
	line := lineFor(active.Owner, limit, maxIdle)
	const loss = "so the other objects are destroyed on return and made again"
	if !active.Value.isLimit() {
		return finding(active, "MaxActive has no limit but MaxIdle is left at %d, %s; add %q, or the number to keep",
			idle.Value.Number, loss, line)
	}

	return finding(active, "MaxActive is %s but MaxIdle is left at %d, %s; add %q",
		limit, idle.Value.Number, loss, line)
}

// admitsMore reports whether limit is known to allow more objects than count.
func admitsMore(limit, count value) bool {
	return limit.Kind == exact && (limit.Number < 0 || limit.Number > count.Number)
}

// minIdleOutOfReach finds a MinIdle above MaxActive or MaxIdle.
func (p pool) minIdleOutOfReach() []analysis.Diagnostic {
	wanted := p.config.get(minIdle)

	var tooLow []setting
	if active := p.config.get(maxActive); isBelow(active, wanted) && !suspends(active) {
		tooLow = append(tooLow, active)
	}
	if idle := p.config.get(maxIdle); isBelow(idle, wanted) && p.idleLeftBehind() == nil {
		tooLow = append(tooLow, idle)
	}

	return outOfReach(wanted, wanted.Owner, tooLow...)
}

func (p pool) minIdleAboveTotal() []analysis.Diagnostic {
	wanted, total := p.config.get(minIdle), p.config.get(maxTotal)
	if !isBelow(total, wanted) || suspends(total) {
		return nil
	}

	return outOfReach(wanted, strings.TrimSuffix(total.Owner, "."+perKey), total)
}

func isBelow(limit, wanted setting) bool {
	return limit.Value.isLimit() && wanted.Value.isLimit() && limit.Value.Number < wanted.Value.Number
}

// suspends reports whether limit allows no object, as in a pool that is to be opened later.
func suspends(limit setting) bool { return limit.Value.Number == 0 }

func outOfReach(wanted setting, owner string, tooLow ...setting) []analysis.Diagnostic {
	if len(tooLow) == 0 {
		return nil
	}

	var fields, limits []string
	for _, limit := range tooLow {
		fields = append(fields, limit.Field)
		limits = append(limits, fmt.Sprintf("%s %d", limit.Field, limit.Value.Number))
	}
	count := strconv.FormatInt(wanted.Value.Number, 10)

	return finding(wanted, "MinIdle %s is above %s, so top-up never reaches it; lower it, or %s %q",
		count, listed(limits), verbFor(tooLow...), lineFor(owner, count, fields...))
}

// noMaintenance finds the settings that act only through maintenance, when nothing runs it.
func (p pool) noMaintenance() []analysis.Diagnostic {
	interval := p.config.get(period)
	if !interval.Value.isOff() {
		return nil
	}

	var needy []string
	for _, field := range []string{minIdle, testWhileIdle, hardIdleLimit, softIdleLimit, testsPerRun} {
		if s := p.config.get(field); p.needsMaintenance(s) && !overrules(interval, s) {
			needy = append(needy, field)
		}
	}
	if len(needy) == 0 {
		return nil
	}

	first := p.config.get(needy[0])

	return finding(first, "maintenance is off, but is needed for %s; %s %q",
		listed(needy), verbFor(interval), lineFor(first.Owner, "30 * time.Second", period))
}

func (p pool) needsMaintenance(s setting) bool {
	switch s.Field {
	case minIdle:
		return s.isOn() && !p.mayPrepare && !p.minIdleIsFloor()
	case testsPerRun: // a negative number is a share
		return s.IsChosen && s.Value != value{} && !p.mayEvict
	default:
		return s.isOn() && !p.mayEvict
	}
}

// minIdleIsFloor reports whether MinIdle may be there only to limit shrinking. A keyed pool's default TrimAfter is no
// sign of that.
func (p pool) minIdleIsFloor() bool {
	trim := p.config.get(trimAfter)
	mayTrim := trim.isOn() || trim.Value.Kind == unknown
	mayEvictSoftly := p.mayEvict && !p.config.get(softIdleLimit).Value.isOff()

	return mayTrim || mayEvictSoftly
}

// overrules reports whether off was chosen for this pool, on purpose, against a setting that it shares with others.
func overrules(off, s setting) bool { return off.IsChosen && s.isShared && off.at != s.at }

// validateNeverRuns finds a factory's Validate that no setting asks for. One that waits for maintenance, under
// TestWhileIdle, is left to noMaintenance.
func (p pool) validateNeverRuns() []analysis.Diagnostic {
	if !p.validate.isOn() {
		return nil
	}

	for _, field := range []string{testOnBorrow, testOnReturn, testOnCreate, testAfterIdle, testWhileIdle} {
		if s := p.config.get(field); !s.Value.isOff() || overrules(s, p.validate) {
			return nil
		}
	}

	const fault = "Validate never runs, as no setting asks for it"
	for _, s := range slices.Backward(p.config) {
		if s.IsChosen && !s.isShared {
			line := lineFor(s.Owner, "true", testOnBorrow)
			return finding(p.validate, "%s; %s %q", fault, verbFor(p.config.get(testOnBorrow)), line)
		}
	}

	owner := "c"
	if p.isKeyed {
		owner += "." + perKey
	}
	option := fmt.Sprintf("func(c *%s) { %s }", p.configName, lineFor(owner, "true", testOnBorrow))

	return finding(p.validate, "%s; add the option %q", fault, option)
}
