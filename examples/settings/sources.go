package main

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"strings"

	"github.com/BurntSushi/toml"
	"github.com/magiconair/properties"
	"go.yaml.in/yaml/v3"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

func fromFile(path string) (settings map[string]any, err error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	// Windows tools may write a byte order mark, or UTF-16.
	if data, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), data); err != nil {
		return nil, err
	}
	switch strings.ToLower(filepath.Ext(path)) {
	case ".json":
		err = json.Unmarshal(data, &settings)
	case ".yaml", ".yml":
		err = yaml.Unmarshal(data, &settings)
	case ".toml":
		err = toml.Unmarshal(data, &settings)
	case ".properties":
		settings, err = fromProperties(data)
	default:
		err = errors.New("the name must end in .json, .yaml, .yml, .toml or .properties")
	}
	return settings, err
}

func fromProperties(data []byte) (map[string]any, error) {
	file, err := properties.Load(data, properties.ISO_8859_1)
	if err != nil {
		return nil, err
	}
	settings := map[string]any{}
	for name, value := range file.Map() {
		settings[name] = value
	}
	return settings, nil
}

func fromEnvironment(environ []string, prefix string) map[string]any {
	settings := map[string]any{}
	for _, variable := range environ {
		if setting, ok := strings.CutPrefix(variable, prefix); ok {
			name, value, _ := strings.Cut(setting, "=")
			settings[name] = value
		}
	}
	return settings
}
