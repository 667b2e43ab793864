package config

import (
	"errors"
	"fmt"
	"os"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/pflag"
	"github.com/spf13/viper"

	"github.com/uhp-probe/uhp-probe/internal/core/finding"
	"github.com/uhp-probe/uhp-probe/internal/core/policy"
	"github.com/uhp-probe/uhp-probe/internal/platform/suggest"
)

// Load reads the command's settings, given the parsed flags that Register
// added. The error lists every bad value. Call it again to reload the file.
func (c Command) Load(flags *pflag.FlagSet, catalog finding.Catalog) (*Config, error) {
	l := loader{flags: flags, layers: viper.New(), file: &configFile{}}
	for _, s := range c.listSettings() {
		if err := l.bindSetting(s); err != nil {
			return nil, err
		}
	}
	if path := l.layers.GetString("config"); path != "" {
		var err error
		if l.file, err = readFile(expandHome(path), catalog); err != nil {
			return nil, err
		}
		if err := l.layers.MergeConfigMap(l.file.values); err != nil {
			return nil, err
		}
	}

	cfg := &Config{}
	errs := slices.Concat(l.file.errs, findMisspelledVariables())
	for _, s := range c.listSettings() {
		errs = append(errs, l.setField(cfg, s))
	}
	if err := errors.Join(errs...); err != nil {
		return nil, err
	}
	// A flag selects the server, so that one file serves both recording and playback.
	if isPlayback := flags.Changed("playback"); isPlayback && cfg.Playback != "" && !flags.Changed("upstream") {
		cfg.Upstream, cfg.SecondToken = nil, ""
	} else if !isPlayback && flags.Changed("upstream") {
		cfg.Playback = ""
	}
	if err := c.validateConfig(cfg); err != nil {
		return nil, err
	}

	cfg.AdminIsDefault = l.describeOrigin("admin") == ""
	cfg.Active = cfg.Active || cfg.ActiveDryRun
	cfg.Policy = policy.Options{Settings: l.file.policy, Unsupported: cfg.Unsupported}
	if cfg.Baseline != "" {
		var err error
		if cfg.Policy.Baseline, err = policy.ReadBaseline(cfg.Baseline); err != nil {
			return nil, fmt.Errorf("baseline %s: %w", quoteInput(cfg.Baseline), unwrapPathError(err))
		}
	}
	return cfg, nil
}

// loader uses viper for the precedence of sources. It passes every value as text, so that viper infers no type.
type loader struct {
	flags  *pflag.FlagSet
	layers *viper.Viper
	file   *configFile
}

func (l *loader) bindSetting(s setting) error {
	l.layers.SetDefault(s.key, s.defaultValue)
	if flag := l.flags.Lookup(s.key); flag != nil {
		if err := l.layers.BindPFlag(s.key, flag); err != nil {
			return err
		}
	}
	return l.layers.BindEnv(s.key, getVariableName(s.key))
}

// describeOrigin returns the flag, variable or file position that supplied the value of key, or "" for a default.
func (l *loader) describeOrigin(key string) string {
	switch variable := getVariableName(key); {
	case l.flags.Changed(key):
		return "--" + key
	case os.Getenv(variable) != "":
		return variable
	case l.file.lines[key] > 0:
		return fmt.Sprintf("%s:%d: %s", l.file.path, l.file.lines[key], key)
	}
	return ""
}

func (l *loader) setField(cfg *Config, s setting) error {
	field := reflect.ValueOf(cfg).Elem().FieldByIndex(s.field.Index)
	for _, text := range l.getValueTexts(s) {
		if text = strings.TrimSpace(text); text == "" && (s.isList() || s.defaultValue == "") {
			continue
		}
		parsed, err := parsersByKind[s.kind](text)
		if err != nil {
			return fmt.Errorf("%s: %w", l.describeOrigin(s.key), err)
		}
		value := reflect.ValueOf(parsed)
		if s.isList() {
			value = reflect.Append(field, value)
		}
		field.Set(value.Convert(field.Type()))
	}
	return nil
}

// getValueTexts returns the effective value of s, or each of its items.
func (l *loader) getValueTexts(s setting) []string {
	switch value := l.layers.Get(s.key).(type) {
	case bool:
		return []string{strconv.FormatBool(value)}
	case []string:
		if s.kind == "output" || s.kind == "fault" {
			return value // A comma may be part of a file's name or of a fault's specification.
		}
		return strings.Split(strings.Join(value, ","), ",")
	case string:
		if s.isList() && s.kind != "fault" {
			return strings.Split(value, ",")
		}
		return []string{value}
	}
	return nil
}

// findMisspelledVariables rejects only names close to a known one. Kubernetes sets UHP_PROBE_PORT and similar variables
// for a service named uhp-probe, so not every unknown name is a mistake.
func findMisspelledVariables() []error {
	var names []string
	for _, s := range settings {
		names = append(names, strings.TrimPrefix(getVariableName(s.key), envPrefix))
	}
	var errs []error
	for _, entry := range os.Environ() {
		variable, _, _ := strings.Cut(entry, "=")
		if name, hasPrefix := strings.CutPrefix(variable, envPrefix); hasPrefix {
			if suggestion, distance := suggest.FindNearestName(name, names); distance > 0 && distance <= min(2, len(name)/3) {
				errs = append(errs, fmt.Errorf("unknown variable %s; did you mean %s?", variable, envPrefix+suggestion))
			}
		}
	}
	return errs
}
