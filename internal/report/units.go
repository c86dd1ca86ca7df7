package report

import (
	"strconv"
	"strings"

	"golang.org/x/perf/benchunit"
)

// Time gives nanoseconds as in "570 µs".
func Time(nanoseconds float64) string { return scaled(nanoseconds/1e9, "s") }

// Bytes gives a size as in "814 kB".
func Bytes(bytes float64) string {
	if bytes < 1000 {
		return strconv.FormatFloat(bytes, 'f', 0, 64) + " B"
	}
	return scaled(bytes, "B")
}

// Rate gives a count for each second, as in "3.71 k/s".
func Rate(perSecond float64) string {
	if perSecond < 1 { // with a prefix it would read as metres
		return strconv.FormatFloat(perSecond, 'g', 3, 64) + " /s"
	}
	return scaled(perSecond, "/s")
}

// scaled keeps three digits, which is more than a benchmark repeats to.
func scaled(value float64, unit string) string {
	value, _ = strconv.ParseFloat(strconv.FormatFloat(value, 'e', 2, 64), 64)
	scaler := benchunit.CommonScale([]float64{value}, benchunit.Decimal)
	scaler.Prec = max(scaler.Prec-1, 0)
	return strings.TrimSuffix(scaler.Format(value), scaler.Prefix) + " " + scaler.Prefix + unit
}
