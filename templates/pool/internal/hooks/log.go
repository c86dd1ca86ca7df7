//go:build go1.22

package hooks

import (
	"log"
	"slices"
	"sync"
	"time"
)

const (
	crashTextsPerSite = 3         // a text may hold a number that never repeats, so only this many count as news
	crashQuietTime    = time.Hour // after this long without a crash, a site is news again
)

// CrashLog writes the crashes of one pool to package log, without flooding it. Of those
// at one site, it writes the first with each new text, and the 10th, the 100th and so on.
type CrashLog struct {
	mu    sync.Mutex
	sites map[crashSite]*crashSeries
}

// A crashSeries is the recent crashes at one site.
type crashSeries struct {
	count    int64
	reminder int64    // the next count that is written
	texts    []string // those that have been written as news
	last     time.Time
}

func (l *CrashLog) print(c Crash) {
	count, due := l.record(c.site, c.err.Error())

	switch {
	case !due:
	case count == 1:
		log.Print(c.withStack())
	default:
		log.Printf("%v (%d times in this place)\n%s", c.err, count, c.stack)
	}
}

// record counts a crash in its series, and reports whether it is to be written.
func (l *CrashLog) record(site crashSite, text string) (count int64, due bool) {
	l.mu.Lock()
	defer l.mu.Unlock()

	if l.sites == nil {
		l.sites = map[crashSite]*crashSeries{}
	}
	series := l.sites[site]
	if series == nil || time.Since(series.last) > crashQuietTime {
		series = &crashSeries{reminder: 10}
		l.sites[site] = series
	}
	series.count++
	series.last = time.Now()

	isNews := len(series.texts) < crashTextsPerSite && !slices.Contains(series.texts, text)
	if isNews {
		series.texts = append(series.texts, text)
	}

	isReminder := series.count == series.reminder
	if isReminder {
		series.reminder *= 10
	}

	return series.count, isNews || isReminder
}
