package main

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"

	"github.com/spf13/cobra"

	"github.com/pagesift/pagesift/client"
	"github.com/pagesift/pagesift/internal/files"
	"github.com/pagesift/pagesift/skills"
)

func (c *cli) skillCommand() *cobra.Command {
	flags := newGroup("Skill flags")
	folder := flags.String("skills-dir", "", "install into this `folder` of skills; by default .claude/skills and .agents/skills")
	c.jsonFlag(flags)
	return c.withOnly(&cobra.Command{
		Use:     "skill [install]",
		Short:   "Print the guide for agents, or install it in this project",
		Example: "  pagesift skill install\n  pagesift skill install --skills-dir ~/.claude/skills",
		Args:    cobra.MatchAll(cobra.MaximumNArgs(1), cobra.OnlyValidArgs), ValidArgs: []string{"install"},
		RunE: func(_ *cobra.Command, arguments []string) (err error) {
			if len(arguments) == 0 {
				return c.print(client.Sentence(skills.Pagesift, c.json), plain)
			}
			folders := []string{filepath.Join(".claude", "skills"), filepath.Join(".agents", "skills")}
			if *folder != "" {
				folders = []string{*folder}
			}
			for _, folder := range folders {
				path := filepath.Join(folder, "pagesift", "SKILL.md")
				if err := installSkill(path); err != nil {
					return err
				}
				err = cmp.Or(err, c.print(client.Sentence("Saved to "+path, c.json), plain))
			}
			return err
		},
	}, flags)
}

func installSkill(path string) error {
	old, err := os.ReadFile(path)
	if err == nil {
		old, _ = files.Text(old)
		if !regexp.MustCompile(`\A---\r?\n(.*\n)*?name: *["']?pagesift["']?\s*\n`).Match(old) {
			return fmt.Errorf("%s is not pagesift's skill, so it was left alone; move it, or give --skills-dir", path)
		}
	} else if !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o750); err != nil {
		return err
	}
	return os.WriteFile(path, []byte(skills.Pagesift), 0o600)
}
