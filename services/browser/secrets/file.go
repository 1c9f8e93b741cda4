package secrets

import (
	"fmt"
	"regexp"
	"strings"
)

// Parse reads NAME=value lines. Go's dotenv libraries expand $ inside values and quote the file in their errors,
// which would corrupt a password in the one case and log it in the other.
func Parse(text string) (map[string]string, error) {
	entry := regexp.MustCompile(`^(?:export\s+)?([\pL\d_.-]+)\s*=(?:\s*(?:"((?:\\"|[^"])*)"|'([^']*)'|([^"'\s].*?)))??(?:\s+#.*)?$`)
	named := map[string]string{}
	for i, line := range regexp.MustCompile(`\r\n?|\n`).Split(text, -1) {
		if line = strings.TrimSpace(line); line == "" || line[0] == '#' {
			continue
		}
		match := entry.FindStringSubmatch(line)
		if match == nil {
			return nil, fmt.Errorf("line %d is not NAME=value, or its quotes are not closed", i+1)
		}
		value := strings.NewReplacer(`\n`, "\n", `\"`, `"`).Replace(match[2]) + match[3] + match[4]
		if former, twice := named[match[1]]; twice && former != value {
			return nil, fmt.Errorf("line %d gives %s a second value", i+1, match[1])
		}
		named[match[1]] = value
	}
	return named, nil
}
