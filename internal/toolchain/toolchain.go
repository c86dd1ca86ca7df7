// Package toolchain tells a fault in the user's code from a Go that is newer than poolgen.
package toolchain

import (
	"fmt"
	"go/version"
	"os/exec"
	"runtime"
	"strings"
)

// Blame reports a fault that the parser or the type checker found in the user's
// code. They are those of the Go that built poolgen, so under a newer go command
// the fault may well be poolgen's, and the advice is to reinstall it.
func Blame(dir, fault, advice string) error {
	command := exec.Command("go", "env", "GOVERSION")
	command.Dir = dir
	output, _ := command.Output() // with no version to compare, the advice stands
	theirs, ours := firstWord(string(output)), firstWord(runtime.Version())
	if version.Compare(version.Lang(theirs), version.Lang(ours)) <= 0 {
		return fmt.Errorf("%s; %s", fault, advice)
	}
	return fmt.Errorf("poolgen was built by %s, and cannot read all the code that %s accepts; reinstall it: run GOTOOLCHAIN=%[2]s go install ./cmd/poolgen in its clone\n\tit stopped at: %s",
		ours, theirs, fault)
}

func firstWord(text string) string {
	word, _, _ := strings.Cut(strings.TrimSpace(text), " ")
	return word
}
