package site

import (
	"fmt"
	"io/fs"
	"net/url"
	"strings"

	"speedsheet/internal/files"
	"speedsheet/internal/problem"
	"speedsheet/internal/tomlfile"
)

// SettingsPath is the file that makes a folder a site.
const SettingsPath = "content/site.toml"

// Settings is content/site.toml.
type Settings struct {
	Title         string `toml:"title"`
	Description   string `toml:"description"`
	BaseURL       string `toml:"base_url"` // ends in a slash, or is empty
	RepositoryURL string `toml:"repository_url"`
	DataLicence   string `toml:"data_licence"`
	Badges        *bool  `toml:"badges"` // as files; see MostBadgeFiles
}

// LoadSettings reads a site's settings. A baseURL replaces the file's.
func LoadSettings(folder fs.FS, baseURL string) (Settings, error) {
	var s Settings
	data, err := files.ReadRegular(folder, SettingsPath, tomlfile.MaxBytes)
	if err != nil {
		return s, err
	}
	lines, problems := tomlfile.Decode(data, &s)
	if s.Title == "" && len(problems) == 0 {
		problems = append(problems, problem.Errorf("site.title", "title", "the site has no title").Hintf(`add title = "My cheatsheet"`))
	}
	for _, setting := range [][2]string{{"base_url", s.BaseURL}, {"repository_url", s.RepositoryURL}} {
		if err := CheckAddress(setting[1]); err != nil {
			problems = append(problems, problem.Errorf("value.url", setting[0], "%v", err).Hintf("write it as https://example.org/path/"))
		}
	}
	if baseURL != "" {
		s.BaseURL = baseURL
	}
	if s.BaseURL != "" {
		s.BaseURL = strings.TrimRight(s.BaseURL, "/") + "/"
	}
	return s, problem.AsError(SettingsPath, lines.Place(problems))
}

// CheckAddress says why a non-empty address can't be a site's.
func CheckAddress(address string) error {
	parsed, err := url.Parse(address)
	if address != "" && (err != nil || parsed.Host == "" || (parsed.Scheme != "https" && parsed.Scheme != "http") || strings.ContainsAny(address, "?# <>\"'")) {
		return fmt.Errorf("%q is not a full web address without a query", address)
	}
	return nil
}

// published reports whether the base URL is real, not a reserved example.
func (s *Settings) published() bool {
	parsed, err := url.Parse(s.BaseURL)
	return err == nil && parsed.Host != "" && !strings.HasSuffix(parsed.Hostname(), ".example")
}
