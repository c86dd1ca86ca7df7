package gen_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/poolgen/poolgen/gen"
)

// The templates' key is a string, so only real output can meet a key that a map cannot hold.
func TestAKeyThatCannotBeFoundAgainHarmsNoPool(t *testing.T) {
	t.Parallel()
	source, err := os.ReadFile(filepath.Join("testdata", "keys", "main.go"))
	require.NoError(t, err)
	scratch := scratchModule(t, source)
	files, err := gen.Generate(gen.Options{Dir: scratch, Type: "Conn", Key: "Address"})
	require.NoError(t, err)
	write(t, files)

	assert.Equal(t, `NaN: Borrow: ConnPool: the key NaN is not equal to itself
NaN: Add: ConnPool: the key NaN is not equal to itself
NaN: Prepare: ConnPool: the key NaN is not equal to itself
NaN: Remove: <nil>
NaN: KeyStats: <nil>
[1]: Borrow: panic that names the type: true
[1]: Add: panic that names the type: true
[1]: Prepare: panic that names the type: true
[1]: Remove: panic that names the type: true
[1]: KeyStats: panic that names the type: true
<nil>: Borrow: <nil>
<nil>: Add: <nil>
<nil>: Prepare: <nil>
<nil>: Remove: <nil>
<nil>: KeyStats: <nil>
keys: []
`, string(runGo(t, scratch, "run", ".")))
}
