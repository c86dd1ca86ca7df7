package memory

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"example.com/app/pools"
)

func eachCopy(kind int, into []byte) any {
	l := messages.Get()
	defer l.Return()
	m := l.Value()
	switch kind {
	case 0:
		return bytes.Clone(m.Body)
	case 1:
		return slices.Clone(m.Body)
	case 2:
		return append(m.Body[:0:0], m.Body...)
	case 3:
		return append(into, m.Body...)
	case 4:
		return string(m.Body)
	case 5:
		return m.Text.String()
	case 6:
		return m.Bytes()
	case 7:
		return m.Scratch
	case 8:
		return *m.Header
	case 9:
		return strings.Clone(m.View())
	case 10:
		return fmt.Errorf("bad %q: %w", m.Body, work())
	case 11:
		return pools.NewRecord(m.Body).Clone()
	case 12:
		line, _ := m.Reader.ReadBytes('\n')
		return line
	case 13:
		all, _ := io.ReadAll(&m.Text)
		return all
	case 14:
		var decoded map[string]any
		return []any{json.Unmarshal(m.Body, &decoded), decoded}
	case 15:
		return bytes.Join([][]byte{m.Body, into}, nil)
	case 16:
		return append(slices.Clip(m.Body), '\n')
	default:
		return m.Get(true)
	}
}

func whatTheObjectOnlyRefersTo(kind int) any {
	l := messages.Get()
	defer l.Return()
	m := l.Value()
	switch kind {
	case 0:
		return m.Settings
	case 1:
		return m.Result
	case 2:
		return m.Out
	case 3:
		return m.Args[0]
	case 4:
		return m.Name
	case 5:
		return m.Builder.String()
	case 6:
		return m.Once.Bytes()
	case 7:
		return m.At
	case 8:
		return m.Labels["key"]
	default:
		return m.Carve(8)
	}
}

func takenFromTheObject(kind int) []byte {
	l := messages.Get()
	defer l.Return()
	m := l.Value()
	body, text := m.Body, m.Text.Bytes()
	switch kind {
	case 0:
		m.Body = nil
	case 1:
		m.SetBody(nil)
	case 2:
		m.Text = bytes.Buffer{}
		return text
	case 3:
		_ = l.Invalidate()
	case 4:
		l.Detach()
	default:
		return m.Give()
	}
	return body
}

func copiedInPlace(kind int) (r *pools.Record) {
	l := messages.Get()
	defer l.Return()
	r = &pools.Record{Value: l.Value().Body}
	if kind == 0 {
		r.Value = bytes.Clone(r.Value)
	} else {
		r.Own()
	}
	return r
}

func copiedUnlessDetached(large bool) []byte {
	l := messages.Get()
	defer l.Return()
	body := l.Value().Body
	if large {
		l.Detach()
	} else {
		body = bytes.Clone(body)
	}
	return body
}

func otherFieldsOfAWrapping(key []byte) ([]byte, int) {
	l := messages.Get()
	body := l.Value().Body
	r := &pools.Record{Key: key, Value: body}
	r.Print(out)
	l.Return()
	return r.Key, r.Len() + len(body)
}

func awaited(wg *sync.WaitGroup, c chan []byte, done chan bool) {
	l := messages.Get()
	defer l.Return()
	defer wg.Wait()
	body := l.Value().Body
	c <- body
	<-done
	pools.WriteNow(out, body)
	wg.Go(func() { use(body) })
}

func awaitedByAPipe() {
	l := messages.Get()
	defer l.Return()
	r, w := io.Pipe()
	go func() {
		_, _ = w.Write(l.Value().Body)
		w.Close()
	}()
	_, _ = io.Copy(out, r)
}

func goroutineHasTheLoan() {
	l := messages.Get()
	body := l.Value().Body
	go func() {
		defer l.Return()
		use(body)
	}()
}

type job struct {
	body  []byte
	lease pools.MessagePoolLease
}

func sentWithItsLease(jobs chan job) {
	l := messages.Get()
	select {
	case jobs <- job{l.Value().Body, l}:
	default:
		l.Return()
	}
}

func storedForAWhile(a, b, c, d *pools.Record, zip *gzip.Writer) {
	l := messages.Get()
	defer l.Return()
	m := l.Value()
	a.Value = m.Body
	defer func() { a.Value = nil }()
	b.Value = m.Body
	b.Print(out)
	c.CopyValue(m.Body)
	d.Parse(m.Body)
	zip.Reset(&m.Text)
	zip.Close()
}

func copiedOutOfDo() (body []byte, size int) {
	var scratch []byte
	_ = messages.Do(ctx, func(m *Message) error {
		scratch = m.Body
		body = m.Body
		body = append([]byte(nil), body...)
		size = len(scratch)
		return nil
	})
	return body, size
}

func deferredInTheRightOrder() {
	l := messages.Get()
	defer l.Return()
	m := l.Value()
	w := bufio.NewWriter(&m.Text)
	defer w.Flush()
	defer func() { use(m.Body) }()
}

func pointedElsewhere() {
	l := messages.Get()
	w := bufio.NewWriter(&l.Value().Text)
	l.Return()
	w.Reset(out)
	w.Flush()
}

func collectedByCount(writers []io.Writer) {
	l := messages.Get()
	defer l.Return()
	done := make(chan error)
	for _, w := range writers {
		go func() {
			_, err := w.Write(l.Value().Body)
			done <- err
		}()
	}
	for range len(writers) {
		<-done
	}
}

func abandonedAndDestroyed(done chan bool) {
	l := messages.Get()
	defer l.Return()
	m := l.Value()
	go func() { use(m) }()
	select {
	case <-done:
	case <-ctx.Done():
		_ = l.Invalidate()
	}
}

func abandonedInDo(done chan error) error {
	return messages.Do(ctx, func(m *Message) error {
		go func() { use(m) }()
		select {
		case err := <-done:
			return err
		case <-ctx.Done():
			return ctx.Err()
		}
	})
}

func watchdogIsStopped() {
	l := messages.Get()
	defer l.Return()
	m := l.Value()
	watchdog := time.AfterFunc(time.Second, func() { m.Socket.Close() })
	defer watchdog.Stop()
}

func duplicate(data []byte) []byte {
	if len(data) == 0 {
		return data
	}
	return append([]byte(nil), data...)
}

func own(r pools.Record) pools.Record {
	r.Value = bytes.Clone(r.Value)
	return r
}

func copiedTheLongWay(kind int) any {
	l := messages.Get()
	defer l.Return()
	body := l.Value().Body
	switch kind {
	case 0:
		return duplicate(body)
	case 1:
		return own(pools.Record{Value: body})
	case 2:
		if len(body) > 0 {
			body = bytes.Clone(body)
		}
		return body
	default:
		parts := bytes.Fields(body)
		for i := range parts {
			parts[i] = bytes.Clone(parts[i])
		}
		return parts
	}
}

func posted(client *http.Client) (*http.Response, error) {
	l := messages.Get()
	defer l.Return()
	return client.Post("/", "text/plain", &l.Value().Text)
}

func learnedByAConnection() []string {
	l := conns.Get()
	defer l.Return()
	return l.Value().Features
}

func inAContext() error {
	l := messages.Get()
	inner := context.WithValue(ctx, Message{}.Name, l.Value())
	l.Return()
	return inner.Err()
}

func inARegistry(active map[int]*Message) {
	l := messages.Get()
	defer l.Return()
	active[0] = l.Value()
	defer delete(active, 0)
}

func clearedJustAfterTheLoan(a, b *pools.Record) {
	l := messages.Get()
	a.Value = l.Value().Body
	b.Value = l.Value().Body
	defer func() { b.Value = nil }()
	l.Return()
	a.Value = nil
}

func storedInItsOwnCopy(r pools.Record) int {
	l := messages.Get()
	defer l.Return()
	r.Value = l.Value().Body
	return r.Size
}

func readByCodeWithItsOwnPool(pattern *regexp.Regexp) []byte {
	l := messages.Get()
	defer l.Return()
	return pattern.ReplaceAll(l.Value().Body, nil)
}

func mapCopiedInPlace() map[string][]byte {
	l := messages.Get()
	defer l.Return()
	parts := map[string][]byte{"body": l.Value().Body}
	for name, part := range parts {
		parts[name] = bytes.Clone(part)
	}
	return parts
}

func offer(queue chan []byte, data []byte) bool {
	select {
	case queue <- data:
		return true
	default:
		return false
	}
}

func enqueue(queue chan []byte, data []byte) error {
	if len(queue) == cap(queue) {
		return io.ErrShortWrite
	}
	queue <- data
	return nil
}

func returnedOnlyIfRefused(queue chan []byte) {
	l := messages.Get()
	if offer(queue, l.Value().Body) {
		l.Detach()
		return
	}
	if err := enqueue(queue, l.Value().Body); err == nil {
		l.Detach()
		return
	}
	l.Return()
}

func addressIsPrinted() {
	l := messages.Get()
	m := l.Value()
	l.Return()
	fmt.Fprintf(out, "%3d%% at %p", 100, m)
}
