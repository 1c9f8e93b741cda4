package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"syscall"
	"time"
)

const (
	account  = "editor"
	password = "Bench-only-7731"
	nobody   = 65534
)

// An app is a real application on loopback, with data that lasts as long as it runs.
type app struct {
	dir, address string
	env          []string
	user         *syscall.Credential
	servers      []*exec.Cmd
	// ask returns what the application has stored, without a browser.
	ask func(ctx context.Context, query string) (string, error)
}

func startApp(ctx context.Context, install func(*app, context.Context) error) (*app, error) {
	free, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	a := &app{address: free.Addr().String()}
	_ = free.Close()
	if a.dir, err = os.MkdirTemp("", "bench-app"); err != nil {
		return nil, err
	}
	if err := install(a, ctx); err != nil {
		a.stop()
		return nil, err
	}
	return a, nil
}

func (a *app) url() string { return "http://" + a.address }

func (a *app) command(ctx context.Context, words ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, words[0], words[1:]...)
	cmd.Dir, cmd.Env = a.dir, append(os.Environ(), a.env...)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Credential: a.user}
	return cmd
}

func (a *app) run(ctx context.Context, words ...string) (string, error) {
	output, err := a.command(ctx, words...).CombinedOutput()
	if err != nil {
		err = fmt.Errorf("%s: %w: %.500s", filepath.Base(words[0]), err, output)
	}
	return string(output), err
}

// serve starts a server, and returns once it takes connections.
func (a *app) serve(ctx context.Context, network, address string, words ...string) error {
	cmd := a.command(ctx, words...)
	if err := cmd.Start(); err != nil {
		return err
	}
	a.servers = append(a.servers, cmd)
	for began := time.Now(); time.Since(began) < patience && ctx.Err() == nil; time.Sleep(50 * time.Millisecond) {
		if conn, err := net.Dial(network, address); err == nil {
			return conn.Close()
		}
	}
	return fmt.Errorf("%s did not listen on %s", filepath.Base(words[0]), address)
}

func (a *app) stop() {
	for _, server := range a.servers {
		_ = syscall.Kill(-server.Process.Pid, syscall.SIGKILL) // with its workers
		_ = server.Wait()
	}
	_ = os.RemoveAll(a.dir)
}

const giteaSettings = `
[server]
HTTP_ADDR = %s
HTTP_PORT = %s
ROOT_URL = %s
OFFLINE_MODE = true
DISABLE_SSH = true
[database]
DB_TYPE = sqlite3
[security]
INSTALL_LOCK = true
PASSWORD_HASH_ALGO = pbkdf2_v1
[cron.update_checker]
ENABLED = false
`

// gitea has one repository, with a page of issues.
func (a *app) gitea(ctx context.Context) error {
	cache, err := os.UserCacheDir()
	if err != nil {
		return err
	}
	prefix := filepath.Join(cache, "pagesift-bench", "gitea")
	program := filepath.Join(prefix, "bin", "gitea")
	if _, err := os.Stat(program); err != nil {
		if _, err := a.run(ctx, "micromamba", "create", "--yes", "--prefix", prefix, "--override-channels", "--channel", "conda-forge", "gitea="+giteaVersion); err != nil {
			return err
		}
	}
	if os.Geteuid() == 0 { // which Gitea refuses; another user cannot reach root's cache
		if _, err := a.run(ctx, "cp", program, a.dir); err != nil {
			return err
		}
		program, a.user = filepath.Join(a.dir, "gitea"), &syscall.Credential{Uid: nobody, Gid: nobody}
		a.env = []string{"USER=nobody"}
	}
	a.env = append(a.env, "HOME="+a.dir)
	host, port, _ := net.SplitHostPort(a.address)
	settings := filepath.Join(a.dir, "app.ini")
	err = os.WriteFile(settings, fmt.Appendf(nil, giteaSettings, host, port, a.url()), 0o600)
	if a.user != nil {
		err = errors.Join(err, os.Chown(a.dir, nobody, nobody), os.Chown(settings, nobody, nobody))
	}
	if err != nil {
		return err
	}
	gitea := []string{program, "--work-path", a.dir, "--config", settings}
	if err := a.serve(ctx, "tcp", a.address, append(gitea, "web")...); err != nil {
		return err
	}
	if _, err := a.run(ctx, slices.Concat(gitea, []string{"admin", "user", "create", "--username", account, "--password", password,
		"--email", account + "@example.test", "--must-change-password=false"})...); err != nil {
		return err
	}
	a.ask = func(ctx context.Context, path string) (string, error) {
		return a.giteaAPI(ctx, http.MethodGet, path, nil)
	}
	_, err = a.giteaAPI(ctx, http.MethodPost, "/user/repos", args{"name": "atlas", "auto_init": true})
	for sheet := 0; sheet < 20 && err == nil; sheet++ {
		err = a.newIssue(ctx, fmt.Sprintf("Redraw sheet %d", sheet))
	}
	return err
}

func (a *app) newIssue(ctx context.Context, title string) error {
	_, err := a.giteaAPI(ctx, http.MethodPost, "/repos"+repository+"/issues", args{"title": title, "body": "The coast has moved."})
	return err
}

func (a *app) giteaAPI(ctx context.Context, method, path string, body args) (string, error) {
	encoded, _ := json.Marshal(body)
	request, err := http.NewRequestWithContext(ctx, method, a.url()+"/api/v1"+path, bytes.NewReader(encoded))
	if err != nil {
		return "", err
	}
	request.SetBasicAuth(account, password)
	request.Header.Set("Content-Type", "application/json")
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return "", err
	}
	defer func() { _ = response.Body.Close() }()
	text, err := io.ReadAll(response.Body)
	if response.StatusCode >= http.StatusBadRequest {
		err = fmt.Errorf("%s %s: %s: %.200s", method, path, response.Status, text)
	}
	return string(text), err
}

const (
	giteaVersion    = "1.25.5"
	debianWordPress = "/usr/share/wordpress"

	wordPressSettings = `<?php
const DB_HOST = 'localhost:' . ABSPATH . 'mariadb.sock', DB_NAME = 'site', DB_USER = 'root', DB_PASSWORD = '', WP_HOME = %[1]q, WP_SITEURL = %[1]q;
const DISABLE_WP_CRON = true, WP_HTTP_BLOCK_EXTERNAL = true;
$table_prefix = 'wp_';
require ABSPATH . 'wp-settings.php';
`
	wordPressInstall = `const WP_INSTALLING = true;
function wp_new_blog_notification() {}
require 'root.php'; require 'wp-load.php'; require 'wp-admin/includes/upgrade.php';
wp_install('Atlas', %[1]q, %[1]q . '@example.test', false, '', %[2]q);
update_option('show_avatars', 0);`
)

// wordPress is a new site. Its folder links to Debian's files, and root.php makes them read the settings here.
func (a *app) wordPress(ctx context.Context) error {
	files, err := os.ReadDir(debianWordPress)
	if err != nil {
		return fmt.Errorf("install Debian's wordpress, wordpress-theme-twentytwentythree, mariadb-server, php-cli and php-mysql: %w", err)
	}
	for _, file := range files {
		if file.Name() != "wp-config.php" {
			err = errors.Join(err, os.Symlink(filepath.Join(debianWordPress, file.Name()), filepath.Join(a.dir, file.Name())))
		}
	}
	root, socket := filepath.Join(a.dir, "root.php"), filepath.Join(a.dir, "mariadb.sock")
	if err := errors.Join(err,
		os.WriteFile(root, []byte(`<?php define('ABSPATH', __DIR__ . '/');`), 0o600),
		os.WriteFile(filepath.Join(a.dir, "wp-config.php"), fmt.Appendf(nil, wordPressSettings, a.url()), 0o600),
		os.MkdirAll(filepath.Join(a.dir, "tables", "site"), 0o700), // a folder is an empty database
	); err != nil {
		return err
	}
	database := []string{"/usr/sbin/mariadbd", "--no-defaults", "--datadir=" + filepath.Join(a.dir, "tables"), "--socket=" + socket, "--skip-networking", "--skip-grant-tables"}
	if os.Geteuid() == 0 {
		database = append(database, "--user=root")
	}
	if err := a.serve(ctx, "unix", socket, database...); err != nil {
		return err
	}
	if _, err := a.run(ctx, "php", "-r", fmt.Sprintf(wordPressInstall, account, password)); err != nil {
		return err
	}
	a.ask = func(ctx context.Context, query string) (string, error) {
		return a.run(ctx, "mariadb", "--no-defaults", "--socket", socket, "--skip-column-names", "--execute", query, "site")
	}
	a.env = []string{"PHP_CLI_SERVER_WORKERS=4"}
	return a.serve(ctx, "tcp", a.address, "php", "-d", "auto_prepend_file="+root, "-d", "opcache.enable_cli=1", "-S", a.address, "-t", a.dir)
}
