package main

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/poolgen/poolgen/gen"
)

// draftPattern names a file's new contents until they are complete. The go command ignores such a name.
const draftPattern = ".poolgen-*.tmp"

// writeAll brings the files of one folder to their wanted state, and leaves alone those that are in it.
// Each is whole at every moment, and none changes unless all could be drafted.
func writeAll(dir string, files []gen.File) error {
	defer removeDrafts(dir)
	drafts := make([]string, len(files))
	for i, file := range files {
		if file.Wanted == nil || bytes.Equal(file.Current, file.Wanted) {
			continue
		}
		var err error
		if drafts[i], err = draft(file); err != nil {
			return fmt.Errorf("%w; no file was changed", cannotWrite(file, err))
		}
	}
	for i, file := range files {
		if err := publish(file, drafts[i]); err != nil {
			return fmt.Errorf("%w; other files may have changed, so run poolgen again", cannotWrite(file, err))
		}
	}
	return nil
}

// draft writes the new contents beside the file, and gives their path.
func draft(file gen.File) (string, error) {
	if _, err := os.Lstat(file.Path); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return "", err // such as a name that is too long
	}
	temp, err := os.CreateTemp(filepath.Dir(file.Path), draftPattern)
	if err != nil {
		return "", err
	}
	_, err = temp.Write(file.Wanted)
	return temp.Name(), cmp.Or(err, temp.Chmod(0o644), temp.Close())
}

func publish(file gen.File, drafted string) error {
	if file.Wanted == nil {
		if err := os.Remove(file.Path); !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	for drafted != "" {
		err := os.Rename(drafted, file.Path)
		if !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		// A run for another type has just finished, and removed the draft.
		if drafted, err = draft(file); err != nil {
			return err
		}
	}
	return nil
}

// removeDrafts removes those of any run, as one that was killed could not remove its own.
func removeDrafts(dir string) {
	names, _ := fs.Glob(os.DirFS(dir), draftPattern)
	for _, name := range names {
		_ = os.Remove(filepath.Join(dir, name)) // the next run tries again
	}
}

// cannotWrite names the user's file, in place of the draft's path in err.
func cannotWrite(file gen.File, err error) error {
	return fmt.Errorf("cannot write %s: %w", file.Path, cmp.Or(errors.Unwrap(err), err))
}
