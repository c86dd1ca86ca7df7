package measure

import (
	"context"
	"encoding/json"
	"fmt"
	"regexp"
	"strings"
)

var (
	// A word of GOFLAGS may be in quotes, and has no escapes.
	goflagsWord = regexp.MustCompile(`'[^']*'|"[^"]*"|\S+`)

	instrumentingFlag = regexp.MustCompile(`^--?(test\.)?(race|msan|asan|cover|covermode|coverpkg|coverprofile)(=|$)`)

	// The compiler's flags may follow a pattern of packages, as in -gcflags=all=-N -l.
	slowingGcflags = regexp.MustCompile(
		`^--?gcflags(=|=.*[=\s])--?((N|l|race|msan|asan)(=1|=true)?|d=\S*(checkptr|libfuzzer)\S*)(\s|$)`)
)

// PlainGoflags gives a setting of GOFLAGS that is the user's, less the flags that instrument
// code or leave it unoptimized. They slow some packages more than others, and so skew every ratio.
func (w Workspace) PlainGoflags(ctx context.Context) (setting string, dropped []string, err error) {
	var env struct{ GOFLAGS string }
	out, err := w.Run(ctx, Command{Args: []string{"go", "env", "-json", "GOFLAGS"}}) // GOFLAGS may have -json anyway
	if err == nil {
		err = json.Unmarshal(out, &env)
	}
	if err != nil {
		return "", nil, fmt.Errorf("go env GOFLAGS: %w", err)
	}
	kept, dropped := splitGoflags(env.GOFLAGS)

	// If it were empty, the go command would fall back on the value from go env -w.
	return "GOFLAGS= " + strings.Join(kept, " "), dropped, nil
}

func splitGoflags(goflags string) (kept, dropped []string) {
	for _, word := range goflagsWord.FindAllString(goflags, -1) {
		flag := strings.Trim(word, `'"`)
		if instrumentingFlag.MatchString(flag) || slowingGcflags.MatchString(flag) {
			dropped = append(dropped, word)
		} else {
			kept = append(kept, word)
		}
	}
	return kept, dropped
}
