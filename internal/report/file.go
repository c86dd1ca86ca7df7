package report

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
)

// CheckPaths finds, before a long run, the usual reasons that its files could not be written. It skips empty paths.
func CheckPaths(paths ...string) error {
	for i, path := range paths {
		if path == "" {
			continue
		}
		folder, err := os.Stat(filepath.Dir(path))
		if err == nil && !folder.IsDir() {
			err = fmt.Errorf("%s is not a folder", filepath.Dir(path))
		}
		if info, statErr := os.Stat(path); statErr == nil && info.IsDir() {
			err = errors.New("it is a folder")
		}
		for _, other := range paths[:i] {
			if filepath.Clean(other) == filepath.Clean(path) && other != "" {
				err = errors.New("two flags name it")
			}
		}
		if err != nil {
			return fmt.Errorf("cannot write %s: %w", path, err)
		}
	}
	return nil
}
