//! Web pages, Word documents and presentations. The markup imitates what each program writes.

use crate::convert::*;
use encoding_rs::BIG5;
use limpid::ingest::chunk::chunk;

#[test]
fn built_documentation_keeps_its_anchors_and_loses_its_furniture() {
    let pages = [
        // mdBook, rustdoc, Sphinx, MkDocs, Docusaurus, Hugo.
        r##"<nav>Menu</nav><h1 class=menu-title>Book</h1><main><h2 id=set-up><a class=header href=#set-up>Set up</a></h2><p>Run it.</main>"##,
        r##"<main><details><summary><section id=set-up><a class="src rightside" href=x>Source</a><a href=#set-up class=anchor>§</a><h2>Set up<button id=copy>Copy</button></h2></section></summary>Run it.</details></main>"##,
        r##"<div class=related>Next</div><div role=main><section id=set-up><span id=old></span><h2>Set up<a class=headerlink href=#set-up>¶</a></h2><p>Run it.</section></div>"##,
        r##"<main><div class=md-sidebar>Menu</div><article><a class=md-content__button>Edit</a><h2 id=set-up>Set up<a class=headerlink href=#set-up>&para;</a></h2>Run it.<button>Copy</button></article></main>"##,
        r##"<main><nav>Home</nav><h2 class=anchor id=set-up>Set up<a href=#set-up class=hash-link>&#8203;</a></h2>Run it.<footer class=theme-doc-footer>Edit</footer></main>"##,
        r##"<header>Site</header><aside>Menu</aside><h2 id=set-up>Set up<a hidden class=anchor href=#set-up>#</a></h2>Run it.<footer>Legal</footer>"##,
    ];
    for page in pages {
        let document = read("a.html", page);
        assert_eq!(
            document.text, "## Set up {#set-up}\n\nRun it.\n\n",
            "{page}"
        );
        assert_eq!(chunk(&document)[0].anchor.as_deref(), Some("set-up"));
    }
}

#[test]
fn a_label_before_a_heading_does_not_take_its_anchor() {
    let page = "<main><section id=method.set><span>1.0.0</span><h4>fn set</h4></section></main>";
    assert_eq!(
        read("a.html", page).text,
        "1.0.0\n\n#### fn set {#method.set}\n\n"
    );
}

#[test]
fn lists_code_and_nested_tables_keep_their_shape() {
    let page = "<title>T</title><ol start=3><li>One<ul><li>Inner</ul><li>Two <code>a*b</code></ol>\
        <pre><code class=language-sh># x<br>ls</code></pre><p># not a heading\
        <table><tr><th>Room<th>Kit<tr><td rowspan=2>Gym<td><table><tr><td>Mat<td>4<tr><td>Rope<td>2</table><tr><td>a|b</table>";
    let expected = "3. One\n    - Inner\n4. Two `a*b`\n\n```sh\n# x\nls\n```\n\n\\# not a heading\n\n\
        | Room | Kit |\n| --- | --- |\n| Gym | Mat, 4; Rope, 2 |\n| Gym | a\\|b |\n\n";
    let document = read("a.htm", page);
    assert_eq!((&*document.title, &*document.text), ("T", expected));
}

#[test]
fn a_declared_charset_counts_unless_the_bytes_contradict_it() {
    let page = "<html><meta http-equiv=Content-Type content='text/html; charset=big5'><p>中文";
    assert_eq!(read("a.html", BIG5.encode(page).0).text, "中文\n\n");
    assert_eq!(read("a.html", page).text, "中文\n\n");
}

#[test]
fn word_is_read_with_its_changes_accepted() {
    let text = |words: &str| format!("<w:r><w:t>{words}</w:t></w:r>");
    let boxed = format!(
        "<w:txbxContent><w:p>{}</w:p></w:txbxContent>",
        text("Boxed")
    );
    let item = format!(
        "<w:p><w:pPr><w:numPr><w:numId w:val='1'/></w:numPr></w:pPr>{}</w:p>",
        text("Step")
    );
    let body = format!(
        "<w:document><w:body><w:p><w:pPr><w:pStyle w:val='berschrift2'/></w:pPr>{}</w:p>\
         <w:p>{}<w:del><w:r><w:delText>ten</w:delText></w:r></w:del><w:ins>{}</w:ins><w:moveFrom>{}</w:moveFrom>\
         <w:r><w:footnoteReference w:id='2'/><mc:AlternateContent><mc:Choice>{boxed}</mc:Choice>\
         <mc:Fallback>{boxed}</mc:Fallback></mc:AlternateContent></w:r></w:p>{item}{item}</w:body></w:document>",
        text("Fees &amp; rules"),
        text("Pay "),
        text("five"),
        text("moved"),
    );
    let notes = format!(
        "<w:footnotes><w:footnote w:id='2'><w:p>{}</w:p></w:footnote></w:footnotes>",
        text("In cash")
    );
    let file = zip(&[
        ("word/document.xml", body.as_bytes()),
        ("word/footnotes.xml", notes.as_bytes()),
        (
            "word/styles.xml",
            b"<w:styles><w:style w:styleId='berschrift2'><w:name w:val='heading 2'/></w:style></w:styles>",
        ),
        (
            "word/numbering.xml",
            b"<n><w:abstractNum w:abstractNumId='0'><w:lvl><w:numFmt w:val='decimal'/></w:lvl></w:abstractNum>\
            <w:num w:numId='1'><w:abstractNumId w:val='0'/></w:num></n>",
        ),
    ]);
    assert_eq!(
        read("a.docx", file).text,
        "## Fees & rules\n\nPay five(†1)\n\n(†1) In cash\n\nBoxed\n\n1. Step\n2. Step\n\n"
    );
}

#[test]
fn slides_come_in_the_order_shown_with_their_notes() {
    let shape = |kind: &str, words: &str| {
        format!(
            "<p:sp><p:nvSpPr><p:nvPr><p:ph type='{kind}'/></p:nvPr></p:nvSpPr><p:txBody><a:p><a:r><a:t>{words}</a:t></a:r></a:p></p:txBody></p:sp>"
        )
    };
    let part = |shapes: &[String]| format!("<p:sld>{}</p:sld>", shapes.concat()).into_bytes();
    let relations: String = (1..=3)
        .map(|n| format!("<R Id='r{n}' Type='x/slide' Target='slides/{n}.xml'/>"))
        .collect();
    let file = zip(&[
        (
            "ppt/presentation.xml",
            b"<p><p:sldIdLst><p:sldId id='9' r:id='r3'/><p:sldId r:id='r2'/><p:sldId r:id='r1'/></p:sldIdLst></p>",
        ),
        ("ppt/_rels/presentation.xml.rels", format!("<Rs>{relations}</Rs>").as_bytes()),
        ("ppt/slides/1.xml", &part(&[shape("body", "Last")])),
        ("ppt/slides/2.xml", &part(&[shape("sldNum", "2")])),
        ("ppt/slides/3.xml", &part(&[shape("body", "Point"), shape("title", "First")])),
        ("ppt/slides/_rels/3.xml.rels", b"<Rs><R Id='n' Type='x/notesSlide' Target='../notes/1.xml'/></Rs>"),
        ("ppt/notes/1.xml", &part(&[shape("body", "Speak up")])),
    ]);
    let (document, warnings) = only(attempt("a.pptx", file).unwrap());
    let slides: Vec<_> = chunk(&document)
        .iter()
        .map(|chunk| (chunk.page.unwrap(), chunk.text()))
        .collect();
    assert_eq!(
        slides,
        [
            (1, "## First\n\n- Point\n\nSpeak up".into()),
            (3, "## 3\n\n- Last".into())
        ]
    );
    assert_eq!(
        warnings[0].message.to_string(),
        "These slides have no text: 2."
    );
}
