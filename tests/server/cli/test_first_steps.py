"""What a newcomer is told by a plain `covey`, `agents` and `settings`."""


def test_a_plain_covey_suggests_a_step_until_there_is_a_pane(host):
    assert "covey agents  # no agent is installed" in host.run().stdout
    host.install("codex")
    assert "covey new --agent codex" in host.run().stdout
    host.json("new")
    assert "Next" not in host.run().stdout


def test_agents_lists_what_is_installed_or_else_how_to_install_one(host):
    none = host.run("agents", "--quick").stdout.splitlines()
    assert none[0] == "No agent is installed."
    assert "claude npm install -g @anthropic-ai/claude-code" in [" ".join(line.split()) for line in none]
    assert len(none) < 16
    host.install("codex")
    one = host.run("agents", "--quick").stdout
    assert ("codex" in one, "claude" in one, "`covey agents --all`" in one) == (True, False, True)
    assert "uv tool install aider-chat" in host.run("agents", "--quick", "--all").stdout


def test_settings_prints_only_what_was_asked_for_or_changed(host):
    assert host.run("settings", "app.theme", "Dark").stdout == 'app.theme = "dark"  # was "system"\n'
    assert host.run("settings", "app.theme", "dark").stdout == 'app.theme = "dark"  # as it was\n'
    assert host.run("settings", "policy.tools.send", "off").stdout == 'policy.tools.send = "off"  # was unset\n'
    assert host.run("settings", "app.theme").stdout == 'app.theme = "dark"\n'
    assert host.run("settings", "port").stdout == "# port is unset\n"
    assert host.run("settings", "app").stdout.startswith('[app]\ntheme = "dark"\n')
    assert host.json("settings", "app.font_size", 14)["settings"]["app"]["font_size"] == 14
