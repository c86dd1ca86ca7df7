package pool

import (
	"reflect"
	"testing"

	"github.com/stretchr/testify/require"
)

// If two records shared a line of the processor's cache, loans of the two would slow each other down.
func TestObjectsShareNoCacheLineWhateverTheTypeOfTheValue(t *testing.T) {
	const lineSize, count = 64, 200

	for _, value := range []reflect.Type{reflect.TypeFor[*int](), reflect.TypeFor[error](), reflect.TypeFor[[]byte]()} {
		t.Run(value.Kind().String(), func(t *testing.T) {
			record := objectTypeWith(t, value)
			inUse := endOfLastNamedField(record)

			holders := map[uintptr]reflect.Value{} // by line. It also keeps the records from being collected
			for range count {
				o := reflect.New(record)
				start := o.Pointer()

				for line := start / lineSize; line <= (start+inUse-1)/lineSize; line++ {
					require.NotContains(t, holders, line, "records of %d bytes", record.Size())
					holders[line] = o
				}
			}
		})
	}
}

// objectTypeWith returns Object as it is generated for a value of the given type.
func objectTypeWith(t *testing.T, value reflect.Type) reflect.Type {
	object := reflect.TypeFor[Object]()
	fields := reflect.VisibleFields(object)

	valueField, found := object.FieldByName("value")
	require.True(t, found)
	fields[valueField.Index[0]].Type = value

	return reflect.StructOf(fields)
}

func endOfLastNamedField(record reflect.Type) (end uintptr) {
	for field := range record.Fields() {
		if field.Name != "_" {
			end = field.Offset + field.Type.Size()
		}
	}

	return end
}
