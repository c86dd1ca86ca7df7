package memory

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strconv"
	"sync"
	"time"

	"example.com/app/pools"
)

func classic() []byte {
	l := messages.Get()
	defer l.Return()
	return l.Value().Text.Bytes() // want `^memory of the pooled object is returned from a function that defers the end of its lease$`
}

func eachKindOfMemory(kind int) any {
	l := messages.Get()
	defer l.Return()
	m := l.Value()
	switch kind {
	case 0:
		return m.Body // want `returned`
	case 1:
		return m.Header // want `returned`
	case 2:
		return m.Labels // want `returned`
	case 3:
		return m.Scratch[:4] // want `returned`
	case 4:
		return &m.Name // want `returned`
	case 5:
		return m.Copy() // want `returned`
	case 6:
		return m.View() // want `returned`
	case 7:
		return m.Cast() // want `returned`
	case 8:
		parts, _ := m.Parts()
		return parts // want `returned`
	case 9:
		line, _ := m.Reader.ReadSlice('\n')
		return line // want `returned`
	case 10:
		return m.Socket // want `returned`
	case 11:
		return strconv.AppendInt(m.Body[:0], 1, 10) // want `returned`
	case 12:
		return bytes.Fields(m.Body)[0] // want `returned`
	default:
		return *m // want `returned`
	}
}

func eachWrapping(kind int) any {
	l := messages.Get()
	defer l.Return()
	body := l.Value().Body
	switch kind {
	case 0:
		return pools.Record{Value: body} // want `returned`
	case 1:
		return pools.NewRecord(body) // want `returned`
	case 2:
		return bytes.NewReader(body) // want `returned`
	case 3:
		return map[string][]byte{"body": body} // want `returned`
	case 4:
		return [][]byte{body, nil} // want `returned`
	case 5:
		return json.RawMessage(body) // want `returned`
	case 6:
		r := new(pools.Record)
		r.SetValue(body)
		return r // want `returned`
	default:
		return func() { use(body) } // want `returned`
	}
}

func collected(n int) (all [][]byte) {
	for range n {
		l := messages.Get()
		all = append(all, l.Value().Body)
		l.Return()
	}
	return all // want `^memory of the pooled object is returned after Return at line \d+$`
}

func copiedOnOnePath() []byte {
	l := messages.Get()
	defer l.Return()
	body := l.Value().Body
	if maybe() {
		body = bytes.Clone(body)
	}
	return body // want `returned`
}

func usedAfter() {
	l := messages.Get()
	body := l.Value().Body
	r := pools.NewRecord(body)
	reader := bytes.NewReader(body)
	l.Return()
	_, _ = out.Write(body)      // want `^body points into the pooled object, and is used after Return at line \d+$`
	_, _ = out.Write(r.Value)   // want `^r.Value points into`
	r.Print(out)                // want `^this call uses memory of the pooled object after Return`
	_, _ = io.Copy(out, reader) // want `this call uses memory`
	go func() { use(body) }()   // want `body points into`
}

func sent(c chan []byte, records chan pools.Record) {
	l := messages.Get()
	defer l.Return()
	c <- l.Value().Body // want `^memory of the pooled object is sent on a channel, and outlives the deferred Return at line \d+$`
	select {
	case records <- pools.Record{Value: l.Value().Body}: // want `sent on a channel`
	default:
	}
}

func spawned(wg *sync.WaitGroup) {
	l := messages.Get()
	m := l.Value()
	body := m.Body
	go out.Write(body)                                // want `^memory of the pooled object is given to a goroutine that is not awaited, and outlives Return`
	go func() { m.Reset() }()                         // want `^the pooled object is given to a goroutine`
	go func() { use(l.Value().Body) }()               // want `given to a goroutine`
	wg.Go(func() { use(body) })                       // want `left with another goroutine by this call`
	time.AfterFunc(time.Second, func() { use(body) }) // want `left with another goroutine by this call`
	pools.WriteLater(out, body)                       // want `left with another goroutine by this call`
	l.Return()
}

func awaitedUnlessItTakesLong() {
	l := messages.Get()
	defer l.Return()
	body, done := l.Value().Body, make(chan bool)
	go func() { // want `not awaited`
		use(body)
		close(done)
	}()
	select {
	case <-done:
	case <-ctx.Done():
	}
}

func awaitedTooLate(wg *sync.WaitGroup) {
	defer wg.Wait()
	l := messages.Get()
	defer l.Return()
	go out.Write(l.Value().Body) // want `not awaited`
}

var last []byte

func stored(r, other *pools.Record, byKey map[string][]byte) {
	l := messages.Get()
	defer l.Return()
	body := l.Value().Body
	r.Value = body             // want `^memory of the pooled object is stored here, and outlives`
	other.SetValue(body)       // want `stored here`
	byKey["body"] = body       // want `stored here`
	last = body                // want `stored here`
	pools.Remember("id", body) // want `kept by this call`
}

func outOfDo(r *pools.Record) (body []byte, m *Message) {
	_ = messages.Do(ctx, func(lent *Message) error {
		body = lent.Body    // want `^memory of the pooled object is stored here, and outlives the end of the callback$`
		m = lent            // want `^the pooled object is stored here`
		r.Value = lent.Body // want `stored here`
		return nil
	})
	return body, m
}

func outOfAWrapperOfDo() (body []byte) {
	pools.WithMessage(func(m *Message) { body = m.Body }) // want `stored here`
	_ = pools.WithDo(ctx, func(m *Message) error {
		body = m.Body // want `stored here`
		return nil
	})
	return body
}

func deferredInTheWrongOrder() {
	l := messages.Get()
	m := l.Value()
	w := bufio.NewWriter(&m.Text)
	defer func() { use(m.Body) }() // want `^this deferred call uses the pooled object, and runs after the deferred Return at line \d+$`
	defer w.Flush()                // want `this deferred call uses memory`
	defer out.Write(m.Body)        // want `this deferred call uses memory`
	defer l.Return()
}

func notAwaitedByWhatFollows(in chan int, c chan []byte) {
	_, cancel := context.WithCancel(ctx)
	l := messages.Get()
	defer l.Return()
	defer cancel()
	for range in {
		c <- l.Value().Body // want `sent on a channel`
	}
	fmt.Println("sent")
}

func asTheBodyOfARequest() (*http.Request, error) {
	l := messages.Get()
	defer l.Return()
	return http.NewRequest(http.MethodPost, "/", &l.Value().Text) // want `returned`
}

type cache struct{ items map[string][]byte }

func (c *cache) set(key string, value []byte) { c.items[key] = value }
func (c *cache) size() int                    { return len(c.items) }

func cached(c *cache, all *sync.Map) int {
	l := messages.Get()
	defer l.Return()
	all.Store("key", l.Value().Body) // want `kept by this call`
	c.set("key", l.Value().Body)     // want `stored here`
	return c.size()
}

func line(m *Message, newline bool) []byte {
	if newline {
		m.Text.WriteByte('\n')
	}
	return m.Text.Bytes()
}

func whateverTheFlag() []byte {
	l := messages.Get()
	defer l.Return()
	return line(l.Value(), true) // want `returned`
}

type target struct{ into any }

func (t target) storedThroughAnInterface() {
	l := messages.Get()
	if into, ok := t.into.(*[]byte); ok {
		*into = l.Value().Body // want `stored here`
	}
	l.Return()
}

func storedBesideOtherCalls(r *pools.Record) {
	for {
		l := messages.Get()
		r.Value = l.Value().Body // want `stored here`
		r.Len()
		l.Return()
	}
}

type syntaxError struct{ line []byte }

func (e *syntaxError) Error() string { return string(e.line) }

func inAnError() (int, error) {
	l := messages.Get()
	defer l.Return()
	return 0, &syntaxError{l.Value().Body} // want `returned`
}

func writtenByEachBorrower() map[string]int {
	l := conns.Get()
	defer l.Return()
	l.Value().Counts["calls"]++
	return l.Value().Counts // want `returned`
}

func returnedThoughAccepted(queue chan []byte) {
	l := messages.Get()
	defer l.Return()
	if !offer(queue, l.Value().Body) { // want `is left with another goroutine`
		use("full")
	}
}

func clippedOnly() []byte {
	l := messages.Get()
	defer l.Return()
	return slices.Clip(l.Value().Body) // want `is returned from a function that defers`
}

func printedBesideAnAddress() {
	l := messages.Get()
	m := l.Value()
	l.Return()
	fmt.Fprintf(out, "%p has %v", &out, m) // want `m is used after Return`
}
