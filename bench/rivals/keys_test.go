//go:build rivals

package rivals

import (
	"fmt"
)

var keysMade []string

// keyNames gives n keys. It keeps them, so that their text is not weighed with a pool.
func keyNames(n int) []string {
	for i := len(keysMade); i < n; i++ {
		keysMade = append(keysMade, fmt.Sprintf("host-%06d.example:6379", i))
	}
	return keysMade[:n]
}
