//go:build go1.22

package api

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"
)

// textOf gives a value as text. Decoders differ in their types, but agree on how a value prints.
func textOf(value any) string {
	text := strings.TrimSpace(fmt.Sprint(value))
	if _, isText := value.(string); isText { // as text, 1.000 may mean a thousand
		return text
	}

	const exactInAFloat = 1 << 53
	if number, err := strconv.ParseFloat(text, 64); err == nil && math.Abs(number) < exactInAFloat {
		return strconv.FormatFloat(number, 'f', -1, 64) // so 5e1 and 50.0 are whole
	}

	return text
}

// parseInto stores the value that text spells in name's field. If it spells none, want says what would do.
// The functions that it calls give their want in the same way.
func parseInto(name KnownName, text string) (want string) {
	switch field := name.Field.(type) {
	case *int:
		*field, want = parseCount(text)
	case *bool:
		*field, want = parseFlag(text)
	case *ThingPoolAction:
		*field, want = parseAction(text, name.form)
	case *time.Duration:
		*field, want = parseDuration(text, name.form)
	}

	return want
}

func parseCount(text string) (count int, want string) {
	count, err := strconv.Atoi(text)
	if err != nil {
		return 0, "a whole number that fits in an int"
	}

	return count, ""
}

func parseFlag(text string) (set bool, want string) {
	switch strings.ToLower(text) {
	case "true", "yes", "on", "1":
		return true, ""
	case "false", "no", "off", "0":
		return false, ""
	default:
		return false, "true or false"
	}
}

func parseAction(text string, form nameForm) (action ThingPoolAction, want string) {
	if form == formBlockFlag {
		blocks, want := parseFlag(text)
		if blocks {
			return ThingPoolBlock, want
		}
		return ThingPoolFail, want
	}

	if number, err := strconv.Atoi(text); err == nil {
		text = ThingPoolAction(number).String()
	}
	if err := action.UnmarshalText([]byte(text)); err != nil {
		return action, "fail, block or grow"
	}

	return action, ""
}

const wantShorter = "less than 292 years, or -1"

func parseDuration(text string, form nameForm) (d time.Duration, want string) {
	if isISODuration(text) {
		return parseISODuration(text)
	}

	number, err := strconv.ParseInt(text, 10, 64)
	if err == nil && number <= 0 { // off, or no limit, whatever the unit
		return time.Duration(number), ""
	}

	isWhole := err == nil || errors.Is(err, strconv.ErrRange)
	switch {
	case form == formMillis && isWhole:
		text, want = text+"ms", wantShorter
	case form == formMillis:
		want = "a whole number of milliseconds, such as 2000"
	default:
		want = `a duration with a unit (ns, us, ms, s, m or h), such as "500ms" or "2s"`
	}

	if d, err = time.ParseDuration(text); err != nil {
		return 0, want
	}

	return d, ""
}

// isISODuration reports whether text is meant as one: it begins with a P, and has a number.
func isISODuration(text string) bool {
	unsigned := strings.ToUpper(strings.TrimLeft(text, "+-"))

	return strings.HasPrefix(unsigned, "P") && strings.ContainsAny(unsigned, "0123456789")
}

// parseISODuration reads the form of Java's Duration: days, and after a T hours, minutes and seconds, as in P1DT2H.
// The whole and each part may have a sign, so commons-pool 2 prints "no limit" as PT-0.001S.
func parseISODuration(text string) (d time.Duration, want string) {
	const wantISO = `an ISO 8601 duration in days, hours, minutes and seconds, such as "PT1M30S"`

	text = strings.ReplaceAll(strings.ToUpper(text), ",", ".")
	sign, parts, _ := strings.Cut(text, "P")
	date, clock, _ := strings.Cut(parts, "T")
	if len(sign) > 1 || strings.HasSuffix(parts, "T") {
		return 0, wantISO
	}

	for _, part := range []struct {
		unread       *string
		letter, unit string
		scale        time.Duration // Go has no unit for a day
	}{
		{&date, "D", "h", 24},
		{&clock, "H", "h", 1},
		{&clock, "M", "m", 1},
		{&clock, "S", "s", 1},
	} {
		number, rest, found := strings.Cut(*part.unread, part.letter)
		if !found {
			continue
		}
		*part.unread = rest

		if !isDecimal(number) {
			return 0, wantISO
		}
		amount, err := time.ParseDuration(number + part.unit)
		room := math.MaxInt64 - d.Abs()
		if err != nil || amount.Abs() > room/part.scale {
			return 0, wantShorter
		}
		d += amount * part.scale
	}

	switch {
	case date != "" || clock != "":
		return 0, wantISO
	case sign == "-":
		return -d, ""
	default:
		return d, ""
	}
}

// isDecimal reports whether text is digits, with perhaps a sign and a point.
func isDecimal(text string) bool {
	_, err := strconv.ParseFloat(text, 64)

	return err == nil && strings.Trim(text, "+-.0123456789") == ""
}
