//! What a site's owner can say, in `limpid.toml` and in their HTML, and check of the answers.

use crate::command::Desk;
use serde_json::{Value, json};

fn found(desk: &Desk, query: &str) -> Vec<String> {
    let hits = desk.run(&format!("search docs {query}")).1["hits"].take();
    hits.as_array()
        .unwrap()
        .iter()
        .map(|hit| hit["documentId"].as_str().unwrap().to_owned())
        .collect()
}

fn text(desk: &Desk, query: &str) -> String {
    desk.run(&format!("search docs {query}")).1["hits"][0]["text"]
        .as_str()
        .unwrap()
        .to_owned()
}

fn warnings(report: &Value) -> Vec<&str> {
    report["warnings"]
        .as_array()
        .unwrap()
        .iter()
        .map(|warning| warning["finding"]["message"].as_str().unwrap())
        .collect()
}

#[test]
fn globs_exclude_and_one_that_matches_nothing_is_named() {
    let files = [
        "a.md",
        "notes.tmp.md",
        "deep/x.tmp.md",
        "api/v1/old-a.md",
        "api/new.md",
        "[draft].md",
        "deep/a.md",
    ];
    let desk = Desk::new(
        "globs",
        &[(
            "docs/limpid.toml",
            r#"exclude = ["*.tmp.md", "api/**/old-*", "[draft].md", "./a.md", "*.bak"]"#,
        )],
    );
    files
        .iter()
        .for_each(|path| desk.write(&format!("docs/{path}"), "Rope."));
    let mut kept = found(&desk, "rope");
    kept.sort();
    assert_eq!(kept, ["api/new.md", "deep/a.md"]);
    assert_eq!(
        warnings(&desk.run("build docs --out site").1),
        ["“*.bak” matches no file."]
    );
}

#[test]
fn selectors_and_attributes_say_what_is_indexed() {
    let page = "<body class=docs><main><h1>Rope</h1><div class='text'><p>Coil it.<p class='ad wide'>Buy hats.</div><p>Stray words.</main>";
    let settings = "include = ['body.docs h1, main > .text']\nignore = ['.ad', '#absent']";
    let desk = Desk::new(
        "selectors",
        &[
            ("docs/a.html", page),
            ("docs/b.html", "<p>Rope elsewhere."),
            ("docs/c.md", "Rope too."),
            ("docs/limpid.toml", settings),
        ],
    );
    assert_eq!(found(&desk, "rope"), ["a.html", "c.md"]);
    assert_eq!(text(&desk, "coil"), "# Rope\n\nCoil it.");
    let (code, report) = desk.run("build docs --out site");
    assert_eq!(
        (code, &report["skipped"][0]),
        (0, &json!({"path": "b.html", "why": "not_selected"}))
    );
    assert_eq!(
        warnings(&report),
        ["The selector “#absent” matches nothing in any page."]
    );

    for marked in [
        "<main>Stray.<p data-pagefind-body>Rope.<span data-pagefind-ignore>Hats.</span></main>",
        "<body data-limpid-body><p>Rope.<p data-limpid-ignore>Hats.",
    ] {
        desk.write("docs/limpid.toml", "");
        desk.write("docs/a.html", marked);
        assert_eq!(found(&desk, "rope"), ["a.html", "c.md"]);
        assert_eq!(text(&desk, "rope"), "Rope.");
    }
}

#[test]
fn a_setting_that_cannot_be_used_is_refused_with_its_name() {
    let desk = Desk::new("settings", &[("docs/a.md", "Rope.")]);
    for (settings, named) in [
        ("ignore = ['p:has(a)']", "p:has(a)"),
        ("exclude = ['{a']", "{a"),
        ("synonyms = [['rope']]", "fewer than two"),
        ("[[pages]]\nmatch = '*'\nweight = 0", "0.01 to 100"),
    ] {
        desk.write("docs/limpid.toml", settings);
        let (code, report) = desk.run("build docs --out site");
        assert!(code == 2 && report.to_string().contains(named), "{report}");
    }
}

#[test]
fn weights_and_synonyms_reach_the_published_site() {
    let settings = "synonyms = [['line', 'rope']]\n[[pages]]\nmatch = '*.html'\nweight = 3\n[[pages]]\nmatch = 'old'\nweight = 0.2";
    let desk = Desk::new(
        "weights",
        &[
            ("docs/limpid.toml", settings),
            ("docs/old/a.md", "Rope, rope and rope."),
            ("docs/b.md", "Some rope lies here."),
            (
                "docs/c.html",
                "<main data-limpid-weight=9 data-limpid-synonyms='cordage, 绳索'><p>A long text that names rope once.",
            ),
            (
                "docs/d.html",
                "<p data-limpid-weight=heavy>Some rope lies here.",
            ),
        ],
    );
    assert_eq!(
        warnings(&desk.run("build docs --out site").1),
        ["Its data-limpid-weight, “heavy”, was not used."]
    );
    let hits = desk.run("search site line").1["hits"].take();
    let weights: Vec<_> = hits
        .as_array()
        .unwrap()
        .iter()
        .map(|hit| {
            hit["explanation"]["pageWeight"]
                .as_f64()
                .map(|weight| (weight * 10.0).round())
        })
        .collect();
    assert_eq!(weights, [Some(90.0), Some(30.0), None, Some(2.0)]);
    assert_eq!(found(&desk, "绳索"), ["c.html"]);
}

#[test]
fn a_page_of_scripts_is_skipped_and_each_tab_keeps_its_label() {
    let radios = "<input type=radio><label>Linux</label><input type=radio><label>macOS</label>";
    let code = |text| {
        format!(
            "<div class=language-sh><button class=copy></button><span class=lang>sh</span><pre><code>{text}</code></pre></div>"
        )
    };
    let groups = format!(
        "<div class=vp-code-group><div class=tabs>{radios}</div><div class=blocks>{}{}</div></div>",
        code("apt"),
        code("brew")
    );
    let sections = "<div><div role=tablist><button role=tab>Pine</button><button role=tab>Oak</button></div></div><section role=tabpanel>Soft.</section><section role=tabpanel hidden>Hard.</section>";
    let desk = Desk::new(
        "tabs",
        &[
            (
                "docs/index.html",
                "<div id=app></div><script src=a.js></script>",
            ),
            ("docs/a.html", &groups),
            ("docs/b.html", sections),
        ],
    );
    let (code, report) = desk.run("build docs --out site");
    assert_eq!(
        (code, &report["skipped"]),
        (0, &json!([{"path": "index.html", "why": "only_scripts"}]))
    );
    assert_eq!(
        text(&desk, "macos"),
        "Linux\n\n```\napt\n```\n\nmacOS\n\n```\nbrew\n```"
    );
    assert_eq!(text(&desk, "oak"), "Pine\n\nSoft.\n\nOak\n\nHard.");
}

#[test]
fn check_can_expect_an_answers_words_or_that_there_is_none() {
    let desk = Desk::new(
        "answers",
        &[("docs/ferry.md", "# Ferry\n\nThe ferry sails at noon.")],
    );
    let sail = "text = 'When does the ferry sail?'";
    let price = "text = 'What does a ferry ticket cost?'";
    for (text, expected, code, miss) in [
        (sail, "answer = ['AT NOON']", 0, ""),
        (sail, "answer = ['noon']\ndocument = 'ferry.md'", 0, ""),
        (
            sail,
            "answer = ['noon', 'midnight']",
            1,
            "The answer lacks “midnight”",
        ),
        (
            sail,
            "declined = true",
            1,
            "It was answered: “The ferry sails at noon",
        ),
        (price, "declined = true", 0, ""),
        (price, "answer = ['ticket']", 1, "It was declined."),
        (
            price,
            "declined = true\nanswer = ['x']",
            2,
            "cannot be both",
        ),
    ] {
        desk.write(
            "questions.toml",
            format!("[[questions]]\n{text}\n{expected}"),
        );
        let (ended, report) = desk.run("check docs questions.toml --strict");
        assert!(
            ended == code && report.to_string().contains(miss),
            "{expected}: {report}"
        );
    }
}

#[test]
fn answers_know_synonyms_part_numbers_and_the_name_that_is_asked_about() {
    let rows: String = "ABC"
        .chars()
        .flat_map(|end| {
            (17..22).map(move |at| format!("| KL-44{at}-{end} | ${} |\n", at + end as u8))
        })
        .collect();
    let settings = "# Settings\n\n## work_mem\n\nSets how much memory a sort may take before it writes to disk. The default value is 4MB.\n\n\
        ## hash_mem\n\nMultiplies the value of work_mem. The default value is 2.0, twice work_mem.";
    let desk = Desk::new(
        "knows",
        &[
            ("docs/limpid.toml", "synonyms = [['k8s', 'Kubernetes']]"),
            (
                "docs/deploy.md",
                "# Deploying\n\nTo deploy on Kubernetes, apply the chart.",
            ),
            (
                "docs/parts.md",
                &format!("# Spare parts\n\n| Part | Price |\n|---|---|\n{rows}"),
            ),
            ("docs/settings.md", settings),
            (
                "docs/kilns.md",
                "# Kilns\n\n## Ember 200\n\nThe Ember 200 weighs 45 kg.\n\n## Ember 300\n\nThe Ember 300 weighs 70 kg.",
            ),
        ],
    );
    for (question, answer) in [
        ("How do I deploy on k8s?", "apply the chart"),
        ("What is the price of KL-4417-C?", "84"),
        ("What is the default value of work_mem?", "4MB"),
        (
            "And the Ember 200? (How much does the Ember 300 weigh?)",
            "45 kg",
        ),
    ] {
        desk.write(
            "questions.toml",
            format!("[[questions]]\ntext = '{question}'\nanswer = ['{answer}']"),
        );
        let (code, report) = desk.run("check docs questions.toml --strict");
        assert_eq!(code, 0, "{report}");
    }
}
