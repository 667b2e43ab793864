package config

import (
	"cmp"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"github.com/adrg/xdg"
	"github.com/spf13/pflag"
)

const envPrefix = "UHP_PROBE_"

// setting is a field of Config, as its tags declare it.
type setting struct {
	key, kind, defaultValue, help string
	group                         Group
	field                         reflect.StructField
}

var computedDefaults = strings.NewReplacer(
	"{listen}", DefaultListen, "{admin}", DefaultAdmin, "{state}", filepath.Join(xdg.StateHome, "uhp-probe"))

var settings = parseSettingTags()

func parseSettingTags() []setting {
	var all []setting
	for field := range reflect.TypeFor[Config]().Fields() {
		tag := field.Tag.Get
		if tag("key") != "" {
			defaultValue := computedDefaults.Replace(tag("default"))
			all = append(all, setting{tag("key"), tag("as"), defaultValue, tag("help"), Group(tag("in")), field})
		}
	}
	return all
}

func getVariableName(key string) string {
	return envPrefix + strings.ToUpper(strings.ReplaceAll(key, "-", "_"))
}

func (s setting) isList() bool { return s.field.Type.Kind() == reflect.Slice }

// listSettings returns the settings that c accepts, with its defaults applied.
func (c Command) listSettings() []setting {
	var accepted []setting
	for _, s := range settings {
		if slices.Contains(c.Groups, s.group) && !slices.Contains(c.Excluded, s.key) {
			s.defaultValue = cmp.Or(c.Defaults[s.key], s.defaultValue)
			accepted = append(accepted, s)
		}
	}
	return accepted
}

// pflag takes the name of a flag's argument from between backquotes, which a tag cannot hold.
var backquotes = strings.NewReplacer("{", "`", "}", "`")

// RegisterFlags adds the command's flags. They hold plain text, so that values from every source are parsed and
// rejected alike.
func (c Command) RegisterFlags(flags *pflag.FlagSet) {
	for _, s := range c.listSettings() {
		switch help := backquotes.Replace(s.help); {
		case help == "":
		case s.isList():
			flags.StringArray(s.key, nil, help)
		case s.field.Type.Kind() == reflect.Bool:
			flags.Bool(s.key, s.defaultValue == "true", help)
		default:
			flags.String(s.key, s.defaultValue, help)
		}
	}
}
