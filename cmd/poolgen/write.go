package main

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/poolgen/poolgen/gen"
)

// A move is one rename, into or out of the staging folder, on behalf of a file.
type move struct{ file, from, to string }

// writeAll brings every file to its wanted state, or leaves them all as they were.
// It writes the new contents to a staging folder first, so that all that is
// left to fail is a series of renames, which can be undone. A file that is
// already current is not touched.
func writeAll(files []gen.File) error {
	files = slices.DeleteFunc(slices.Clone(files), func(f gen.File) bool { return f.Wanted != nil && bytes.Equal(f.Current, f.Wanted) })
	if len(files) == 0 {
		return nil
	}
	// The go command ignores a folder whose name starts with a dot.
	staging, err := os.MkdirTemp(filepath.Dir(files[0].Path), ".poolgen")
	if err != nil {
		return cannotWrite(files[0].Path, err)
	}
	moves, err := stage(files, staging)
	for i := 0; err == nil && i < len(moves); i++ {
		if err = os.Rename(moves[i].from, moves[i].to); err != nil {
			if undoErr := undo(moves[:i]); undoErr != nil {
				return fmt.Errorf("%w; the old files could not be put back, and are in %s: %w", err, staging, undoErr)
			}
			err = cannotWrite(moves[i].file, err)
		}
	}
	return errors.Join(err, os.RemoveAll(staging))
}

// stage writes the new contents, and gives the moves that swap them for the old.
func stage(files []gen.File, staging string) ([]move, error) {
	var moves []move
	for i, file := range files {
		staged := filepath.Join(staging, fmt.Sprint(i))
		if file.Current != nil {
			moves = append(moves, move{file.Path, file.Path, staged + ".old"})
		}
		if file.Wanted != nil {
			// Chmod, because the umask must not decide the mode.
			if err := cmp.Or(os.WriteFile(staged, file.Wanted, 0o600), os.Chmod(staged, 0o644)); err != nil {
				return nil, cannotWrite(file.Path, err)
			}
			moves = append(moves, move{file.Path, staged, file.Path})
		}
	}
	return moves, nil
}

func undo(done []move) error {
	var errs []error
	for _, m := range slices.Backward(done) {
		errs = append(errs, os.Rename(m.to, m.from))
	}
	return errors.Join(errs...)
}

// cannotWrite names the user's file, in place of the staging path in err.
func cannotWrite(path string, err error) error {
	return fmt.Errorf("cannot write %s: %w; no file was changed", path, cmp.Or(errors.Unwrap(err), err))
}
