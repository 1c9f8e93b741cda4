package main

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/spf13/cobra"
)

// resolve reads a command line, with its words separated by "|", as the MCP server would, and starts nothing.
func resolve(line string, env map[string]string) (c *cli, command *cobra.Command, err error) {
	c = &cli{env: func(name string) string { return env[name] }}
	root := c.rootCommand()
	root.RunE = func(*cobra.Command, []string) error { return nil }
	root.SetArgs(inPlaywrightSyntax(root, strings.FieldsFunc(line, func(r rune) bool { return r == '|' })))
	command, err = root.ExecuteC()
	return c, command, err
}

// describe lists the settings that have an effect, each followed by a space.
func describe(c *cli, command *cobra.Command) string {
	text := fmt.Sprintf("%+v caps:%v output:%s hosts:%v images:%s ignoreRoots:%t port:%s host:%s ", c.stages.Browser, c.capabilities,
		c.outputDir, c.allowedHosts, c.imageResponses, c.ignoreRoots, command.Flag("port").Value, command.Flag("host").Value)
	return strings.Replace(text, "} caps", " caps", 1)
}

func configWith(t *testing.T, name, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

const (
	refused  = "refused"
	noEffect = "no effect"
)

// Every flag, variable and key of Playwright MCP 0.0.88. A variable is without its prefix, and a key has a JSON value.
// $dir is the configuration's folder, or else nothing.
var playwrightOptions = []struct{ line, variable, key, want string }{
	{"--allowed-hosts|a.test|b.test", "ALLOWED_HOSTS=a.test, b.test", `server.allowedHosts=["a.test", "b.test"]`, "hosts:[a.test b.test]"},
	{"--allowed-origins|a.test;b.test", "ALLOWED_ORIGINS=a.test;b.test", `network.allowedOrigins=["a.test", "b.test"]`, "AllowedOrigins:[a.test b.test]"},
	{"--allow-unrestricted-file-access", "ALLOW_UNRESTRICTED_FILE_ACCESS=1", "allowUnrestrictedFileAccess=true", "AllowFileURLs:true"},
	{"--background", "BACKGROUND=1", "background=true", noEffect},
	{"--bind|mine", "BIND=mine", "browser.bind=true", refused},
	{"--bind", "", "", refused},
	{"", "BIND=0", "browser.bind=false", noEffect},
	{"--blocked-origins|a.test", "BLOCKED_ORIGINS=a.test", `network.blockedOrigins=["a.test"]`, "BlockedOrigins:[a.test]"},
	{"--block-service-workers", "BLOCK_SERVICE_WORKERS=true", `browser.contextOptions.serviceWorkers="block"`, "BlockServiceWorkers:true"},
	{"--browser|msedge", "BROWSER=msedge", `browser.launchOptions.channel="msedge"`, "Channel:msedge"},
	{"--browser|firefox", "BROWSER=webkit", `browser.browserName="firefox"`, refused},
	{"--caps|core,core-tabs,tracing,pdf", "CAPS=pdf,devtools", `capabilities=["core", "devtools", "pdf"]`, "caps:[devtools pdf]"},
	{"--caps|config", "CAPS=config", `capabilities=["config"]`, refused},
	{"--caps|testing", "CAPS=testing", `capabilities=["testing"]`, "caps:[testing]"},
	{"--cdp-endpoint|ws://a.test", "CDP_ENDPOINT=ws://a.test", `browser.cdpEndpoint="ws://a.test"`, "CDPEndpoint:ws://a.test"},
	{"--cdp-endpoint|extension://chrome", "CDP_ENDPOINT=extension://chrome", "", refused},
	{"--cdp-header|Key: a,b", "CDP_HEADERS=Key: a,b", `browser.cdpHeaders={"Key": "a,b"}`, "CDPHeaders:[Key: a,b]"},
	{"--cdp-timeout|2000", "CDP_TIMEOUT=2000", "browser.cdpTimeout=2000", "CDPTimeout:2s"},
	{"--close-tabs-on-disconnect", "CLOSE_TABS_ON_DISCONNECT=1", "closeTabsOnDisconnect=true", noEffect},
	{"--codegen|none", "CODEGEN=none", `codegen="none"`, noEffect},
	{"--codegen|python", "CODEGEN=python", `codegen="python"`, refused},
	{"--console-level|error", "CONSOLE_LEVEL=error", `console.level="error"`, "ConsoleLevel:error"},
	{"--device|iPhone 15", "DEVICE=iPhone 15", "", "Device:iPhone 15"},
	{"--endpoint|ws://a.test", "", `browser.remoteEndpoint="ws://a.test"`, refused},
	{"--executable-path|chrome", "EXECUTABLE_PATH=chrome", `browser.launchOptions.executablePath="chrome"`, "ExecutablePath:$dirchrome"},
	{"--extension", "EXTENSION=true", "extension=true", refused},
	{"", "EXTENSION=false", "extension=false", noEffect},
	{"", "EXTENSION_TOKEN=abc", "", noEffect},
	{"--file-paths|absolute", "FILE_PATHS=absolute", `filePaths="absolute"`, noEffect},
	{"--file-paths|relative", "FILE_PATHS=relative", `filePaths="relative"`, refused},
	{"--grant-permissions|camera|midi", "GRANT_PERMISSIONS=camera,midi", `browser.contextOptions.permissions=["camera", "midi"]`, "Permissions:[camera midi]"},
	{"--headless", "HEADLESS=true", "browser.launchOptions.headless=true", "Headless:true"},
	{"--host|localhost", "HOST=localhost", `server.host="localhost"`, "host:localhost"},
	{"--idle-timeout|0", "IDLE_TIMEOUT=0", "timeouts.idle=0", "IdleTimeout:" + never.String()},
	{"--ignore-https-errors", "IGNORE_HTTPS_ERRORS=1", "browser.contextOptions.ignoreHTTPSErrors=true", "IgnoreHTTPSErrors:true"},
	{"--ignore-roots", "IGNORE_ROOTS=1", "ignoreRoots=true", "ignoreRoots:true"},
	{"--image-responses|omit", "IMAGE_RESPONSES=omit", `imageResponses="omit"`, "images:omit"},
	{"--init-page|a.ts|b.ts", "INIT_PAGE=a.ts", `browser.initPage=["a.ts"]`, refused},
	{"--init-script|a.js|b.js|--init-script|c.js", "", `browser.initScript=["a.js", "b.js", "c.js"]`, "InitScripts:[$dira.js $dirb.js $dirc.js]"},
	{"", "INIT_SCRIPT=a, b.js", "", "InitScripts:[a, b.js]"},
	{"--isolated", "ISOLATED=true", "browser.isolated=true", "Isolated:true"},
	{"--mobile", "MOBILE=1", "", "Device:Pixel 10"},
	{"--no-sandbox", "SANDBOX=false", "browser.launchOptions.chromiumSandbox=false", "Sandbox:false NoSandbox:true"},
	{"--no-tab-group", "NO_TAB_GROUP=1", "tabGroup=false", noEffect},
	{"--caps|webmcp|--no-webmcp", "WEBMCP=false", "webmcp=false", noEffect},
	{"--output-dir|out", "OUTPUT_DIR=out", `outputDir="out"`, "output:$dirout"},
	{"--output-max-size|9", "OUTPUT_MAX_SIZE=9", "outputMaxSize=9", refused},
	{"", "PING_TIMEOUT_MS=9", "", noEffect},
	{"--port|8931", "PORT=8931", "server.port=8931", "port:8931"},
	{"--profile-dir-name|Default", "PROFILE_DIR_NAME=Default", "", noEffect},
	{"--proxy-bypass|.test", "PROXY_BYPASS=.test", `browser.launchOptions.proxy={"server": "a:1", "bypass": ".test"}`, "ProxyBypass:.test"},
	{"--proxy-server|http://ann:p%40ss@a:1", "PROXY_SERVER=http://ann:p%40ss@a:1",
		`browser.contextOptions.proxy={"server": "a:1", "username": "ann", "password": "p@ss"}`, "ProxyServer:http://ann:p%40ss@a:1"},
	{"--redact-url-params|code", "REDACT_URL_PARAMS=code", `redactUrlParams=["code"]`, refused},
	{"--remote-header|A: b", "REMOTE_HEADERS=A: b", `browser.remoteEndpoint.headers={"A": "b"}`, refused},
	{"--resume-session", "RESUME_SESSION=1", "resumeSession=true", noEffect},
	{"--sandbox", "SANDBOX=true", "browser.launchOptions.chromiumSandbox=true", "Sandbox:true NoSandbox:false"},
	{"--save-session", "", "saveSession=true", refused},
	{"--secrets|a.env", "SECRETS_FILE=a.env", "", "Secrets:a.env"},
	{"", "", `secrets={"PIN": "a=b"}`, "SecretValues:[PIN=a=b]"},
	{"--session-color|red", "SESSION_COLOR=red", `sessionColor="red"`, noEffect},
	{"--session-name|mine", "SESSION_NAME=mine", `sessionName="mine"`, noEffect},
	{"--shared-browser-context", "", "sharedBrowserContext=true", "SharedContext:true"},
	{"--snapshot-boxes", "", "snapshot.boxes=true", refused},
	{"--snapshot-mode|full", "", `snapshot.mode="full"`, noEffect},
	{"--snapshot-mode|none", "", `snapshot.mode="none"`, refused},
	{"--storage-state|a.json", "STORAGE_STATE=a.json", `browser.contextOptions.storageState="a.json"`, "StorageState:$dira.json"},
	{"--test-id-attribute|data-testid", "TEST_ID_ATTRIBUTE=data-testid", `testIdAttribute="data-testid"`, noEffect},
	{"--test-id-attribute|data-qa", "TEST_ID_ATTRIBUTE=data-qa", `testIdAttribute="data-qa"`, refused},
	{"--timeout-action|7000", "TIMEOUT_ACTION=7000", "timeouts.action=7000", "ActionTimeout:7s"},
	{"--timeout-navigation|9000", "TIMEOUT_NAVIGATION=9000", "timeouts.navigation=9000", "NavigationTimeout:9s"},
	{"--timeout-settle|0", "TIMEOUT_SETTLE=0", "timeouts.settle=0", refused},
	{"--user-agent|My Agent", "USER_AGENT=My Agent", `browser.contextOptions.userAgent="My Agent"`, "UserAgent:My Agent"},
	{"--user-data-dir|profile", "USER_DATA_DIR=profile", `browser.userDataDir="profile"`, "UserDataDir:$dirprofile"},
	{"--viewport-size|800x600", "VIEWPORT_SIZE=800x600", `browser.contextOptions.viewport={"width": 800, "height": 600}`, "ViewportSize:800x600"},
	{"--vision", "", "", "caps:[vision]"},

	{"", "", `browser.browserName="chromium"`, noEffect},
	{"", "", `browser.launchOptions.args=["--lang=de", "--a=b,c"]`, "Args:[--lang=de --a=b,c]"},
	{"", "", `browser.contextOptions.locale="de-DE"`, "Locale:de-DE"},
	{"", "", `browser.contextOptions.timezoneId="Asia/Tokyo"`, "TimeZone:Asia/Tokyo"},
	{"", "", `browser.contextOptions.geolocation={"latitude": 0, "longitude": -1.5}`, "Geolocation:0,-1.5"},
	{"", "", `browser.contextOptions.colorScheme="dark"`, "ColorScheme:dark"},
	{"", "", `browser.contextOptions.extraHTTPHeaders={"X-A": "b"}`, "Headers:[X-A: b]"},
	{"", "", `browser.contextOptions.viewport=null`, noEffect},
	{"", "", `browser.contextOptions.javaScriptEnabled=false`, refused},
	{"", "", `browser.contextOptions.acceptDownloads=false`, refused},
	{"", "", `timeouts.expect=9`, refused},
	{"", "", `network.allowedOrigin=["a.test"]`, refused},
}

func TestPlaywrightOptions(t *testing.T) {
	docs, err := os.ReadFile("../../docs/clients.md")
	if err != nil {
		t.Fatal(err)
	}
	c, command, _ := resolve("", nil)
	usual := describe(c, command)
	for _, option := range playwrightOptions {
		check := func(name, dir, line string, env map[string]string) {
			c, command, err := resolve(line, env)
			want, got := strings.ReplaceAll(option.want, "$dir", dir)+" ", describe(c, command)
			switch {
			case option.want == refused:
				if !regexp.MustCompile(regexp.QuoteMeta(name) + `.* is not supported: \w+ `).MatchString(fmt.Sprint(err)) {
					t.Errorf("%s must be refused by its name, with advice: %v", name, err)
				}
				if strings.HasPrefix(name, "--") && !strings.Contains(string(docs), "`"+name) {
					t.Errorf("docs/clients.md does not list %s", name)
				}
			case err != nil:
				t.Errorf("%s: %v", name, err)
			case option.want == noEffect && got != usual, option.want != noEffect && (!strings.Contains(got, want) || strings.Contains(usual, want)):
				t.Errorf("%s: want %s, got %s", name, want, got)
			}
		}
		if flag, _, _ := strings.Cut(option.line, "|"); flag != "" {
			check(flag, "", option.line, nil)
		}
		if name, value, given := strings.Cut("PLAYWRIGHT_MCP_"+option.variable, "="); given {
			check(name, "", "", map[string]string{name: value})
		}
		if key, value, given := strings.Cut(option.key, "="); given {
			nested := `{"` + strings.ReplaceAll(key, ".", `": {"`) + `": ` + value + strings.Repeat("}", strings.Count(key, ".")+1)
			path := configWith(t, "config.json", nested)
			dir, _ := filepath.EvalSymlinks(filepath.Dir(path))
			check(key, dir+string(filepath.Separator), "", map[string]string{"PLAYWRIGHT_MCP_CONFIG": path})
		}
	}
	invocation{line: "-V", stdout: has("pagesift ")}.check(t)
}

func TestStrongerSourcesWin(t *testing.T) {
	config := configWith(t, "my config.JSON", "\ufeff"+`{"timeouts": {"action": 1000, "navigation": 1000, "idle": 1000},`+"\r\n"+
		`"browser": {"cdpTimeout": 1000, "launchOptions": {"chromiumSandbox": true}}, "network": {"allowedOrigins": ["file.test"]}}`)
	c, command, err := resolve("--config|"+config+"|--timeout-action|4s|--no-sandbox|--mobile", map[string]string{
		"PAGESIFT_TIMEOUT_ACTION": "3s", "PAGESIFT_TIMEOUT_NAVIGATION": "3s", "PLAYWRIGHT_MCP_TIMEOUT_NAVIGATION": "2000",
		"PLAYWRIGHT_MCP_IDLE_TIMEOUT": "2000", "PLAYWRIGHT_MCP_ALLOWED_ORIGINS": "env.test", "PLAYWRIGHT_MCP_DEVICE": "iPhone 15",
	})
	for _, want := range []string{
		"ActionTimeout:4s", "NavigationTimeout:3s", "IdleTimeout:2s", "CDPTimeout:1s", "AllowedOrigins:[env.test]", " Sandbox:false", "Device:Pixel",
	} {
		if got := describe(c, command); err != nil || !strings.Contains(got, want) {
			t.Errorf("want %s, got %s, %v", want, got, err)
		}
	}
}

func TestINIConfiguration(t *testing.T) {
	c, command, err := resolve("--config|"+configWith(t, "config.ini", strings.Join([]string{
		"; a remark", "browser.isolated = true", "browser.contextOptions.viewport = 800x600", `secrets.PIN = "a#b"`,
		"[network]", "blockedOrigins[] = https://a.test", "blockedOrigins[] = b.test ; and another",
	}, "\r\n")), nil)
	for _, want := range []string{"Isolated:true", "ViewportSize:800x600", "SecretValues:[PIN=a#b]", "BlockedOrigins:[https://a.test b.test]"} {
		if got := describe(c, command); err != nil || !strings.Contains(got, want) {
			t.Errorf("want %s, got %s, %v", want, got, err)
		}
	}
}

func TestBadSetUpsAreRefused(t *testing.T) {
	origins := map[string]string{"PLAYWRIGHT_MCP_ALLOWED_ORIGINS": "a.test"}
	for _, in := range []invocation{
		{line: "--config|missing.json", stderr: has("missing.json")},
		{line: "--config|" + configWith(t, "c.json", "{\n,}"), stderr: has("line 2")},
		{line: "--config|" + configWith(t, "c.json", `{"browser": {"isolated": "perhaps"}}`), stderr: has("browser.isolated")},
		{line: "--config|" + configWith(t, "c.json", `{"browser": {"contextOptions": {"timezoneId": "Mars"}}}`), stderr: has("Mars")},
		{line: "--config|" + configWith(t, "c.yaml", "network:\n  allowedOrigins: [a.test]"), stderr: has("c.yaml")},
		{line: "--browser-addr|localhost:1", env: origins, stderr: has("PLAYWRIGHT_MCP_ALLOWED_ORIGINS", "serve browser")},
		{line: "--cdp-endpoint|chrome|--proxy-server|a:1", stderr: has("--proxy-server cannot be enforced")},
		{line: "serve|browser|--cdp-endpoint|chrome|--proxy-server|a:1|--browser-addr|localhost:1", stderr: has("--proxy-server cannot be enforced")},
		{line: "--cdp-endpoint|chrome", env: origins, stderr: has("WebSockets", "--partial-origins")},
		{line: "--cdp-header|hunter2", stderr: has("--cdp-header", "!hunter2")},
		{line: "--sandbox|--no-sandbox", stderr: has("contradict")},
		{line: "--mobile|--device|iPhone 15", stderr: has("--mobile and --device")},
		{line: "--grant-permissions|telepathy", stderr: has("telepathy", "clipboard-read")},
		{line: "--withhold|clicks", stderr: has("clicks", "uploads")},
	} {
		in.code = exitUsage
		in.check(t)
	}
}

func TestBrowserSettingsCompare(t *testing.T) {
	settingsOf := func(line string, env map[string]string) map[string]string {
		c, command, err := resolve(line, env)
		if err != nil {
			t.Fatal(err)
		}
		return c.browserSettings(command)
	}
	config := configWith(t, "config.json", `{"network": {"allowedOrigins": ["a.test"]}}`)
	t.Chdir(filepath.Dir(config))
	first := settingsOf("--allowed-origins|a.test|--secrets|a.env|--timeout-action|5s|--log-json", nil)
	if same := settingsOf("--config|"+config, map[string]string{"PLAYWRIGHT_MCP_SECRETS_FILE": "./a.env"}); !maps.Equal(first, same) {
		t.Errorf("%v differs from %v", first, same)
	}
	t.Chdir(t.TempDir())
	if other := settingsOf("--allowed-origins|a.test|--secrets|a.env", nil); first["secrets"] == other["secrets"] {
		t.Error("a file of the same name in another folder counts as the same")
	}
}
