package traps

import (
	"go/token"
	"go/types"
	"slices"
)

// The fields that the rules know.
const (
	maxActive     = "MaxActive"
	maxIdle       = "MaxIdle"
	minIdle       = "MinIdle"
	maxTotal      = "MaxTotal"
	perKey        = "PerKey"
	trimAfter     = "TrimAfter"
	period        = "TimeBetweenEvictionRuns"
	testsPerRun   = "NumTestsPerEvictionRun"
	hardIdleLimit = "MinEvictableIdleTime"
	softIdleLimit = "SoftMinEvictableIdleTime"
	testOnBorrow  = "TestOnBorrow"
	testOnReturn  = "TestOnReturn"
	testOnCreate  = "TestOnCreate"
	testAfterIdle = "TestAfterIdle"
	testWhileIdle = "TestWhileIdle"
	validate      = "Validate"
)

// A kind says how much is known of a value.
type kind int

const (
	exact     kind = iota // it is Number. False and nil are 0, and true is 1
	parameter             // it is the enclosing function's parameter at index Number, counting the receiver
	opaque                // the field is certain to be set, but to what is not known
	unknown               // the field may have been set, or not
)

// A value is what a field holds. Its zero value is that of the field.
type value struct {
	Kind   kind
	Number int64
}

func (v value) isOff() bool { return v.Kind == exact && v.Number <= 0 }

// isLimit reports whether v is known, and is not the negative that means no limit.
func (v value) isLimit() bool { return v.Kind == exact && v.Number >= 0 }

// A setting gives a value to one field of a config or a factory. The fields of PerKey count as the keyed config's own.
type setting struct {
	Field    string
	Value    value
	IsChosen bool   // somebody set it: it is neither a default nor left out of a literal
	Owner    string // what stands before the field in the source, such as "c.PerKey". Empty in a literal

	at       token.Pos // where a finding goes
	isShared bool      // it is written in a function or variable that other pools may use, and at only mentions that
}

// isOn reports whether somebody set the field, and not to a value that is known to turn it off.
func (s setting) isOn() bool { return s.IsChosen && !s.Value.isOff() }

// settings are in the order in which they take effect. They are a slice as a fact's encoding must not vary.
type settings []setting

// get gives the setting that is in force. A field that the pool's release lacks is zero.
func (list settings) get(field string) setting {
	for _, s := range slices.Backward(list) {
		if s.Field == field {
			return s
		}
	}

	return setting{Field: field}
}

// changed gives a copy of list, with change made to each setting.
func (list settings) changed(change func(*setting)) settings {
	list = slices.Clone(list)
	for i := range list {
		change(&list[i])
	}

	return list
}

// mentionedAt gives list as it is seen from a mention of the function or variable that holds it.
func (list settings) mentionedAt(pos token.Pos) settings {
	return list.changed(func(s *setting) { s.at, s.isShared = pos, true })
}

// uncertain makes unknown every field that list touches.
func (list settings) uncertain() settings {
	return list.changed(func(s *setting) { *s = setting{Field: s.Field, Value: value{Kind: unknown}} })
}

// zeroed gives the settings of a record's zero value.
func zeroed(record types.Type) settings {
	var list settings
	for _, field := range fieldsOf(record) {
		if field.Name() == perKey {
			list = append(list, zeroed(field.Type())...)
		} else {
			list = append(list, setting{Field: field.Name()})
		}
	}

	return list
}

// unreadable gives the settings of a record of which nothing is known.
func unreadable(record types.Type) settings { return zeroed(record).uncertain() }
