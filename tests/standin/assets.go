package main

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"regexp"
	"strings"
)

const stateFile = ".openshift_install_state.json"

type state struct {
	InstallConfig struct {
		Config struct {
			Platform map[string]struct{} `json:"platform"`
		} `json:"config"`
	} `json:"*installconfig.InstallConfig"`
	Image struct{ PullSpec string } `json:"*releaseimage.Image"`
}

var platformKey = regexp.MustCompile(`(?im)^(?:\{.*)?"?platform"?:[\s{]*"?(\w+)`)

func survey() ([]byte, error) {
	if info, _ := os.Stdin.Stat(); info == nil || info.Mode()&os.ModeCharDevice == 0 {
		return nil, errors.New("failed UserInput: EOF")
	}
	fmt.Print("? Platform ")
	answer, err := bufio.NewReader(os.Stdin).ReadString('\n')
	if err != nil {
		return nil, fmt.Errorf("failed UserInput: %w", err)
	}
	return []byte("platform:\n  " + strings.TrimSpace(answer) + ": {}\n"), nil
}

func createConfig() error {
	config, err := os.ReadFile(asset("install-config.yaml"))
	if err != nil {
		if config, err = survey(); err != nil {
			return err
		}
	}
	if _, err := saveState(config); err != nil {
		return err
	}
	return os.WriteFile(asset("install-config.yaml"), append(config, "# rewritten\n"...), 0640)
}

// consumeConfig returns the cloud, and leaves what it read in consumed-NAME for tests to look at.
func consumeConfig() (string, error) {
	config, err := os.ReadFile(asset("install-config.yaml"))
	if err != nil {
		var saved state
		if data, err := os.ReadFile(asset(stateFile)); err == nil && json.Unmarshal(data, &saved) == nil {
			for cloud := range saved.InstallConfig.Config.Platform {
				return cloud, nil
			}
		}
		if config, err = survey(); err != nil {
			return "", err
		}
	}
	cloud, err := saveState(config)
	for _, name := range []string{"install-config.yaml", "agent-config.yaml"} {
		if data, unreadable := os.ReadFile(asset(name)); err == nil && unreadable == nil {
			os.WriteFile(asset("consumed-"+name), data, 0600)
			os.Remove(asset(name))
			logLine("info", "Consuming "+name+" from target directory")
		}
	}
	pause("consumed")
	return cloud, err
}

func saveState(config []byte) (string, error) {
	// Dropping NULs is enough to find the cloud in UTF-16.
	match := platformKey.FindStringSubmatch(strings.ReplaceAll(string(config), "\x00", ""))
	if match == nil {
		return "", errors.New(`invalid "install-config.yaml" file: platform: must specify one of the platforms`)
	}
	cloud := strings.ToLower(match[1])
	var saved state
	saved.InstallConfig.Config.Platform = map[string]struct{}{cloud: {}}
	saved.Image.PullSpec = image()
	data, _ := json.Marshal(saved)
	return cloud, os.WriteFile(asset(stateFile), data, 0640)
}

func createCluster() error {
	cloud, err := consumeConfig()
	if err != nil {
		return err
	}
	metadata := fmt.Sprintf(`{"clusterName":"demo","infraID":"demo-x7k2p",%q:{}}`, cloud)
	if err := os.WriteFile(asset("metadata.json"), []byte(metadata), 0640); err != nil {
		return err
	}
	logLine("info", "Creating infrastructure resources...")
	if err := provision(cloud, []string{"cluster", "bootstrap"}); err != nil {
		return fmt.Errorf(`failed to generate asset "Cluster": failed to create cluster: %w`, err)
	}
	pause("provisioned")
	logLine("info", "Install complete!")
	return nil
}

func destroyBootstrap() error {
	var metadata map[string]interface{}
	data, err := os.ReadFile(asset("metadata.json"))
	if err == nil {
		err = json.Unmarshal(data, &metadata)
	}
	for key, value := range metadata {
		if _, isCloud := value.(map[string]interface{}); isCloud {
			return provision(key, []string{"teardown"})
		}
	}
	return err
}

func destroyCluster() error {
	if _, err := os.Stat(asset("metadata.json")); err != nil {
		return fmt.Errorf("Failed while preparing to destroy cluster: %w", err)
	}
	os.Remove(asset(stateFile))
	return os.Remove(asset("metadata.json"))
}
