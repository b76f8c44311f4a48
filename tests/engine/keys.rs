//! The key store, the redactor, addresses and statuses.

use crate::fake::{Fake, run};
use limpid::{
    base::{
        finding::Code,
        preferences::{Lifetime, MemoryPreferences},
    },
    http::{Fetched, KeyName, KeyStore, Secrets, origin_of},
    llm::{Client, Endpoint},
    workspace::device::SavedEndpoint,
};
use serde_json::json;
use std::rc::Rc;

fn store() -> KeyStore {
    KeyStore(Rc::new(MemoryPreferences::default()))
}

fn everything(keys: &KeyStore, lifetime: Lifetime) -> String {
    keys.0
        .names(lifetime)
        .iter()
        .filter_map(|name| keys.0.read(lifetime, name))
        .collect()
}

fn endpoint(base_url: &str, key: &str) -> Endpoint {
    Endpoint {
        base_url: base_url.into(),
        model: "m".into(),
        api_key: Some(key.into()),
        ..Endpoint::default()
    }
}

#[test]
fn a_key_is_there_only_for_its_purpose_and_origin() {
    let keys = store();
    keys.set(
        &KeyName::new("index", "https://A.example:443/x"),
        Some(" secret "),
        false,
    );
    assert_eq!(
        keys.get(&KeyName::new("index", "https://a.example/y"))
            .as_deref(),
        Some("secret")
    );
    for (purpose, address) in [
        ("index", "http://a.example"),
        ("index", "https://a.example:8443"),
        ("index", ""),
        ("inde", "https://a.example"),
    ] {
        assert_eq!(keys.get(&KeyName::new(purpose, address)), None);
    }
}

#[test]
fn a_key_reaches_the_device_only_while_it_is_to_be_kept() {
    let keys = store();
    let saved = SavedEndpoint::CHAT;
    saved.save(
        &keys,
        Some(&endpoint("https://a.example/v1", "first-key")),
        true,
    );
    assert!(saved.keeps_key(&keys) && everything(&keys, Lifetime::Device).contains("first-key"));

    saved.save(
        &keys,
        Some(&endpoint("https://b.example/v1", "second-key")),
        false,
    );
    assert_eq!(saved.load(&keys).unwrap().key(), Some("second-key"));
    assert!(!saved.keeps_key(&keys) && !everything(&keys, Lifetime::Device).contains("-key"));

    saved.save(&keys, None, false);
    assert_eq!(
        everything(&keys, Lifetime::Tab) + &everything(&keys, Lifetime::Device),
        ""
    );
}

#[test]
fn keys_that_the_first_release_filed_are_found_and_can_be_removed() {
    let keys = store();
    keys.0.write(
        Lifetime::Device,
        "secret:index:https://索引.example:443",
        Some(r#""old""#),
    );
    keys.0.write(
        Lifetime::Device,
        "endpoint-key",
        Some(r#"["http://localhost:80","older"]"#),
    );
    for (purpose, address, key) in [
        ("index", "https://索引.example/", "old"),
        ("endpoint", "http://localhost/v1", "older"),
    ] {
        let name = KeyName::new(purpose, address);
        assert_eq!(
            keys.get(&KeyName::new(purpose, "https://other.example")),
            None
        );
        assert_eq!(keys.get(&name).as_deref(), Some(key));
        assert!(keys.is_kept(&name));
        keys.set(&name, None, false);
    }
    assert_eq!(everything(&keys, Lifetime::Device), "");
}

#[test]
fn an_origin_is_the_one_that_a_browser_would_contact() {
    for (address, origin) in [
        (
            " HTTPS://Example.org:443/a?b#c",
            Some("https://example.org"),
        ),
        (
            "http://bücher.example:8080",
            Some("http://xn--bcher-kva.example:8080"),
        ),
        ("http://[0:0:0:0:0:0:0:1]:1/", Some("http://[::1]:1")),
        ("https://a.example\\@b.example/", Some("https://a.example")),
        ("https://user:word@a.example", None),
        ("https://a.example:port", None),
        ("https:a.example", None),
        ("ftp://a.example", None),
    ] {
        assert_eq!(origin_of(address).as_deref(), origin, "{address}");
    }
}

#[test]
fn a_model_server_and_any_other_service_read_a_refusal_alike() {
    for (status, code) in [
        (401, Code::AuthFailed),
        (402, Code::RateLimited),
        (429, Code::RateLimited),
        (418, Code::ServerError),
        (503, Code::ServerError),
    ] {
        let body = json!({"error": "Not with a/b+c/d, a%2Fb%2Bc%2Fd or YS9iK2MvZA=="});
        let client = Client::new(
            endpoint("https://a.example", "a/b+c/d"),
            Fake::always(status, body.clone()).net(),
        );
        let of_model = run(client.models()).unwrap_err();
        let fetched = Fetched {
            origin: String::new(),
            status,
            content_type: String::new(),
            bytes: body.to_string().into(),
        };
        let of_service = fetched.refusal(&Secrets::new(["a/b+c/d"]));
        assert_eq!([of_model.code, of_service.code], [code; 2]);
        assert_eq!(of_model.message, of_service.message);
        assert!(
            of_model
                .message
                .to_string()
                .ends_with("Not with [key], [key] or [key]")
        );
    }
}

#[test]
fn switching_servers_forgets_none_and_removing_one_takes_its_key() {
    use limpid::{llm::ModelChoice, workspace::device::Servers};
    let keys = store();
    let servers = Servers(keys.clone());
    let first = endpoint("https://a.example/v1", "key-of-a");
    let mut second = endpoint("https://b.example/v1", "key-of-b");
    second.headers.insert("X-Team".into(), "team-of-b".into());
    // As the first release left it.
    SavedEndpoint::CHAT.save(&keys, Some(&first), false);
    servers.save(&second, false);
    servers.switch_to(&ModelChoice::Simulated);
    assert_eq!(
        (servers.all(), servers.chosen()),
        (vec![first.clone(), second.clone()], ModelChoice::Simulated)
    );
    assert!(!everything(&keys, Lifetime::Device).contains("-of-"));

    servers.switch_to(&ModelChoice::Server(second.clone()));
    servers.remove(&second);
    assert_eq!(
        (servers.all(), servers.chosen()),
        (vec![first], ModelChoice::Simulated)
    );
    assert!(!everything(&keys, Lifetime::Tab).contains("-of-b"));
}
