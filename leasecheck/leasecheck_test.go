package leasecheck_test

import (
	"testing"

	"golang.org/x/tools/go/analysis/analysistest"

	"github.com/poolgen/poolgen/leasecheck"
)

func TestFindsWhatIsMarkedAndNothingElse(t *testing.T) {
	analysistest.Run(t, analysistest.TestData(), leasecheck.Analyzer, "./...")
}
