//! Values and structure as an author sees them, in each format. `tests/documents-saved` is one text and one sheet as
//! LibreOffice saves them; the other files imitate what each program writes.

use crate::{convert::*, support::*};
use limpid::ingest::convert::Converted;
use proptest::prelude::*;

fn text(path: &str, bytes: impl AsRef<[u8]>) -> String {
    read(path, bytes).text.trim_end().to_owned()
}

fn assert_has(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "{part}\n{text}");
    }
}

fn warning(path: &str, bytes: impl AsRef<[u8]>) -> String {
    only(attempt(path, bytes).unwrap()).1[0].to_string()
}

fn word(body: &str, parts: &[(&str, &str)]) -> Vec<u8> {
    let body = format!("<document><body>{body}</body></document>");
    let parts = parts.iter().map(|(name, xml)| (*name, xml.as_bytes()));
    zip(&parts
        .chain([("word/document.xml", body.as_bytes())])
        .collect::<Vec<_>>())
}

#[test]
fn one_text_reads_alike_in_every_format() {
    for kind in ["fodt", "odt", "docx", "epub", "pptx", "odp", "pdf"] {
        let text = only(converted_in("documents-saved", &format!("baths.{kind}")).unwrap())
            .0
            .text;
        assert_has(
            &text,
            &[
                "4 × 10^6 litres of H₂O on 12 m² since the 3rd of May",
                "costs ~~40~~ 55 crowns",
                "[this form](https://example.org/book)",
                "| Pool | Summer Opens | Summer Closes | Winter Opens | Winter Closes |",
                "| The shallow pool for children under six | 7 | 21 | 9 | 17 |",
            ],
        );
        if matches!(kind, "fodt" | "odt" | "docx" | "pdf") {
            assert_has(&text, &["renew 3/8 of it"]);
        }
        if matches!(kind, "fodt" | "odt" | "docx") {
            assert_has(
                &text,
                &[
                    "## 2.1 Bathers",
                    "- Article II Do not bring:",
                    "    - (b) dogs.",
                    "- 第三条 禁止跳水。",
                ],
            );
        }
    }
}

#[test]
fn one_sheet_reads_alike_or_says_what_it_lacks() {
    for kind in ["xlsx", "ods", "xls"] {
        let (document, warnings) =
            only(converted_in("documents-saved", &format!("lockers.{kind}")).unwrap());
        assert_has(
            &document.text,
            &[
                "| 00417 | 7.5% | £1,240.50 | 2024-02-01 |",
                "Towels\n\n| Size | Stock | Shop |\n| --- |",
            ],
        );
        if kind == "xls" {
            assert!(warnings[0].to_string().contains("XLSX"));
        } else {
            assert_has(
                &document.text,
                &[
                    "10^6 turns",
                    "~~40~~ 55 keys",
                    "[Order](https://example.org/towels)",
                ],
            );
        }
    }
    let text = only(converted_in("documents-saved", "lockers.xml").unwrap())
        .0
        .text;
    assert_has(
        &text,
        &[
            "| 7.50% |",
            "| 2024-02-01 |",
            "[Order](https://example.org/towels)",
        ],
    );
}

#[test]
fn a_web_page_and_markdown_keep_what_tags_mean() {
    for (html, expected) in [
        (
            "10<sup>-3</sup>m and e<sup>x+1</sup>",
            "10^-3 m and e^(x+1)",
        ),
        (
            "V<sub>max</sub> of CO<sub>2</sub>, 101<sub>2</sub>",
            "V_max of CO₂, 101_2",
        ),
        ("was <del>40</del>55", "was ~~40~~ 55"),
        (
            "1<math><mfrac><mn>1</mn><mn>2</mn></mfrac></math> cups",
            "1 1/2 cups",
        ),
        (
            "<math><msqrt><mi>x</mi><mo>+</mo><mn>1</mn></msqrt></math> m",
            "√(x+1) m",
        ),
    ] {
        assert_eq!(text("a.html", format!("<p>{html}")), expected);
        assert_eq!(text("a.md", format!("So {html}")), format!("So {expected}"));
    }
    for (html, expected) in [
        (
            "<font face=Symbol>£</font> 150 <span style='font-family:Symbol'>m</span>m",
            "≤ 150 µm",
        ),
        (
            "<style>.a{vertical-align:super}.b{text-decoration:line-through}</style>10<span class=a>6</span> <span class=b>4</span>5",
            "10^6 ~~4~~ 5",
        ),
        ("1<sup>1</sup>/<sub>2</sub> cups", "1 1/2 cups"),
        ("<ol reversed><li>Two<li>One</ol>", "2. Two\n1. One"),
        (
            "<style>.h{display:none}</style>SSO<span class=h>x</span><svg role=img aria-label=Yes><title>t</title></svg>",
            "SSO Yes",
        ),
        (
            "<math><mo>(</mo><mfrac linethickness=0><mi>n</mi><mi>k</mi></mfrac><mo>)</mo></math>",
            "(n; k)",
        ),
        (
            "<blockquote type=cite>It was 30.</blockquote>",
            "\\> It was 30.",
        ),
        (
            "<p><input type=checkbox>Yes <input type=checkbox checked>No",
            "☐ Yes ☑ No",
        ),
        (
            "Size <select><option>S<option selected>L</select> for <input value=Ana>",
            "Size L for Ana",
        ),
        (
            "<ol type=a start=2><li>Two<li value=9>Nine</ol>",
            "- b. Two\n- i. Nine",
        ),
        (
            "<span style='display:none'><math><msup><mn>2</mn><mn>5</mn></msup></math></span><img aria-hidden=true alt=x>",
            "2^5",
        ),
        (
            "<table><tr><td rowspan=2><img alt=''><th>Tip<tr><td>Rinse it.</table>",
            "Tip\n\nRinse it.",
        ),
        (
            "<table><tr><th>Part<th>A<th>B<tr><td>Mass<td colspan=2>4 kg</table>",
            "| Part | A | B |\n| --- | --- | --- |\n| Mass | 4 kg | 4 kg |",
        ),
    ] {
        assert_eq!(text("a.html", format!("<html>{html}")), expected);
    }
    let code = "`10<sup>6</sup>` and ![a](data:image/png;base64,AAAA)";
    assert_eq!(text("a.md", code), code);
    let line = "QUJD".repeat(19);
    assert_eq!(
        text(
            "a.md",
            format!("![Map](data:image/png;base64,{line}\n{line}\nQQ==) here")
        ),
        "![Map](#) here"
    );
}

#[test]
fn mdx_keeps_what_its_components_show() {
    let mdx = "<TabItem value=\"mac\" label='macOS' default>\nBrew it.\n</TabItem>\n\n<Card title={\"Rates\"} icon=\"coin\" price={12} on={() => 1} />";
    assert_has(
        &text("a.mdx", mdx),
        &["**macOS**  \nBrew it.", "**Rates** price: 12"],
    );
}

#[test]
fn styles_that_stand_elsewhere_in_the_file_count() {
    let saved = "MIME-Version: 1.0\nContent-Type: multipart/related; boundary=a\n\n--a\nContent-Type: text/html\n\n<p>10<span class=up>6</span>\n\
        --a\nContent-Type: text/css\n\n.up { font-size: 7pt; position: relative; top: -0.5em }\n--a--\n";
    assert_eq!(text("a.mhtml", saved), "10^6");
    let flat = "<?xml version='1.0'?><d mimetype='opendocument'><font-face-decls><f name='F1' font-family='Symbol'/></font-face-decls>\
        <styles><style name='s'><text-properties font-name='F1'/></style></styles><body><p>5 <span style-name='s'>m</span>g</p></body></d>";
    assert_eq!(text("a.fodt", flat), "5 µg");
    assert_has(
        &text(
            "a.mdx",
            "export const max = 25\n\nUp to {max}. <Table rows={[[\"Pro\", 50]]} />",
        ),
        &["Up to 25.", "\"Pro\", 50"],
    );
}

#[test]
fn word_keeps_fields_equations_and_descriptions() {
    let run = |text: &str| format!("<r><t>{text}</t></r>");
    let field = |inside: &str, shown: &str| {
        format!(
            "<r><fldChar fldCharType='begin'>{inside}</fldChar></r>{shown}<r><fldChar fldCharType='end'/></r>"
        )
    };
    let link = format!(
        "<r><instrText> HYPERLINK \"https://example.org/a\" </instrText></r>{}",
        run("rules")
    );
    let root = format!(
        "<oMath><rad><deg>{}</deg><e>{}</e></rad></oMath>",
        run("3"),
        run("27")
    );
    let symbol = "<r><rPr><rFonts ascii='Symbol'/></rPr><t>£</t></r>";
    let picture = "<r><drawing><docPr descr='A red valve'/><pic/></drawing></r>";
    let body = format!(
        "<p>{}{}</p><p>{root}</p><p>{symbol}{picture}</p>",
        field("<ffData><checkBox><checked/></checkBox></ffData>", ""),
        field("", &link)
    );
    assert_eq!(
        text("a.docx", word(&body, &[])),
        "☑[rules](https://example.org/a)\n\n27^(1/3)\n\n≤ A red valve"
    );

    let inserted = [
        (
            "word/_rels/document.xml.rels",
            "<R><R Id='a' Type='x/aFChunk' Target='/page.htm'/></R>",
        ),
        ("page.htm", "<html><p>Exported</p></html>"),
    ];
    assert_eq!(
        text("a.docx", word("<altChunk r:id='a'/>", &inserted)),
        "Exported"
    );
}

#[test]
fn word_counts_on_and_starts_again_as_its_lists_say() {
    let numbering = "<n><abstractNum abstractNumId='0'>\
        <lvl ilvl='0'><numFmt val='chineseCounting'/><lvlText val='第%1章'/></lvl>\
        <lvl ilvl='1'><start val='10'/><lvlRestart val='0'/><numFmt val='chineseCountingThousand'/><lvlText val='第%2条'/></lvl>\
        <lvl ilvl='2'><isLgl/><numFmt val='decimal'/><lvlText val='%1.%3'/></lvl></abstractNum>\
        <num numId='1'><abstractNumId val='0'/></num>\
        <num numId='2'><abstractNumId val='0'/><lvlOverride ilvl='1'><startOverride val='105'/></lvlOverride></num></n>";
    let item = |(list, depth)| {
        format!(
            "<p><pPr><numPr><ilvl val='{depth}'/><numId val='{list}'/></numPr></pPr><r><t>x</t></r></p>"
        )
    };
    let body = [(1, 0), (1, 1), (1, 0), (1, 1), (1, 2), (2, 1), (2, 1)]
        .map(item)
        .concat();
    let text = text("a.docx", word(&body, &[("word/numbering.xml", numbering)]));
    let labels: Vec<_> = text
        .split_whitespace()
        .filter(|word| !matches!(*word, "-" | "x"))
        .collect();
    assert_eq!(
        labels,
        [
            "第一章",
            "第十条",
            "第二章",
            "第十一条",
            "2.1",
            "第一百零五条",
            "第一百零六条"
        ]
    );
}

#[test]
fn what_is_seen_and_not_kept_is_reported() {
    let with = |run: &str| word(&format!("<p><r><t>See</t>{run}</r></p>"), &[]);
    assert_has(
        &warning("a.docx", with("<object/>")),
        &["1 embedded object"],
    );
    assert_has(
        &warning("a.docx", with("<sym font='Webdings' char='F021'/>")),
        &["1 sign"],
    );
    let picture = |size| {
        format!(
            "<drawing><extent cx='{size}' cy='{size}'/><docPr descr='image1.png'/><pic/></drawing>"
        )
    };
    assert_has(
        &warning("a.docx", with(&picture(3_600_000))),
        &["1 picture"],
    );
    assert_eq!(text("a.docx", with(&picture(360_000))), "See");
    assert_has(
        &warning("a.xml", "<?xml version='1.0'?><a><b>Open</a>"),
        &["well-formed"],
    );
}

#[test]
fn tables_of_a_sheet_are_told_apart_from_gaps_in_one() {
    let headers = |csv: &str| {
        let text = text("a.csv", csv);
        let lines: Vec<_> = text.lines().collect();
        let headers = lines.windows(2).filter(|pair| pair[1].starts_with("| ---"));
        headers
            .map(|pair| pair[0].trim_matches(['|', ' ']).to_owned())
            .collect::<Vec<_>>()
    };
    assert_eq!(
        headers("Van,Seats\nA,3\nB,4\n\nStop,Minutes\nMill,5\n"),
        ["Van | Seats", "Stop | Minutes"]
    );
    assert_eq!(
        headers("Dept,Plan,Spent\nIT,3,4\nHR,5,6\n\nTotal,8,10\n\nName,Role\nAnn,Cook\n"),
        ["Dept | Plan | Spent", "Name | Role"]
    );
    assert_eq!(
        headers("Van,Seats\nA,3\nB,4\n\nC,n/a\nD,5\n\nOld ones\nE,6\nF,7\n"),
        ["Van | Seats"]
    );
    assert_eq!(
        headers("Name,Town\nAna,Ely\nBo,Rye\n\nGuests\nCy,Ayr\nDi,Wem\n"),
        ["Name | Town"]
    );
    assert_eq!(
        headers("Van,Seats,,Stop,Zone\nA,3,,Mill,1\nB,4,,Quay,2\n,,,Ford,2\n"),
        ["Van | Seats", "Stop | Zone"]
    );
    assert_eq!(
        headers("Van,Seats,,Stop,Zone\nA,3,,Mill,1\nB,4,,Quay,2\n"),
        ["Van | Seats | Stop | Zone"]
    );
    assert_eq!(
        headers("Town,Rain,,Sun,\n,2023,2024,2023,2024\nEly,600,740,13,15\nRye,601,741,14,16\n"),
        ["Town | Rain 2023 | Rain 2024 | Sun 2023 | Sun 2024"]
    );
}

#[test]
fn mail_is_read_in_its_richest_form_and_names_its_attachments() {
    let mail = "From: =?gb2312?B?wO7A1w==?= <li@example.org>\nTo: a@example.org\nSubject: =?utf-8?Q?Caf=C3=A9?=\nMIME-Version: 1.0\n\
        Content-Type: multipart/mixed; boundary=a\n\n--a\nContent-Type: multipart/alternative; boundary=b\n\n\
        --b\nContent-Type: text/plain\n\n106\n--b\nContent-Type: text/html; charset=gbk\nContent-Transfer-Encoding: quoted-printable\n\n\
        <p>=C4=E3=BA=C3 10<sup>6</sup>\n--b--\n--a\nContent-Type: application/pdf; name=menu.pdf\nContent-Transfer-Encoding: base64\n\nJVBERi0=\n--a--\n";
    let (document, warnings) = only(attempt("a.eml", mail).unwrap());
    assert_eq!(document.title, "Café");
    assert_has(&document.text, &["From: 李雷", "你好 10^6"]);
    assert!(!document.text.contains("106") && warnings[0].to_string().contains("menu.pdf"));
    let page = sample_in("documents-fidelity", "sauna-saved-page.mhtml");
    assert_eq!(text("a.doc", &page), text("a.mht", &page));
}

#[test]
fn xml_is_read_as_prose_or_as_records() {
    let docbook = "<article><title>Pump</title><sect1><title>Care</title><para>Run <command>flush</command> 10<superscript>3</superscript> times.</para>\
        <screen>a\n  b</screen><table><tgroup><tbody><row><entry>Part</entry><entry>Nm</entry></row><row><entry>Lid</entry><entry>8</entry></row></tbody></tgroup></table></sect1></article>";
    assert_eq!(
        text("a.xml", docbook),
        "# Pump\n\n## Care\n\nRun `flush` 10^3 times.\n\n```\na\n  b\n```\n\n| Part | Nm |\n| --- | --- |\n| Lid | 8 |"
    );
    let data = "<parts xmlns='urn:x'><part sku='A-1'><name>Hinge &maker;</name><price unit='EUR'>4</price></part><part sku='B-2'/></parts>";
    assert_eq!(
        text("a.xml", data),
        "part (sku: A-1)  \nname: Hinge \\&maker;  \nprice (unit: EUR): 4\n\npart (sku: B-2)"
    );
}

#[test]
fn a_book_with_locked_chapters_is_refused() {
    let book = zip(&[
        ("META-INF/container.xml", b"<c><rootfile full-path='o/b.opf'/></c>"),
        ("META-INF/encryption.xml", b"<e><CipherReference URI='o/one%20a.xhtml'/></e>"),
        ("o/b.opf", b"<p><manifest><item id='a' href='one%20a.xhtml'/></manifest><spine><itemref idref='a'/></spine></p>"),
    ]);
    assert!(
        attempt("a.epub", book)
            .unwrap_err()
            .to_string()
            .contains("DRM")
    );
}

fn in_format(code: &str, number: f64) -> Vec<u8> {
    let code = code.replace('&', "&amp;").replace('<', "&lt;");
    format!(
        "<?xml version='1.0'?><Workbook><Styles><Style ID='s'><NumberFormat Format='{code}'/></Style></Styles>\
         <Worksheet Name='S'><Table><Row><Cell StyleID='s'><Data Type='Number'>{number}</Data></Cell></Row></Table></Worksheet></Workbook>"
    )
    .into_bytes()
}

#[test]
fn a_number_is_shown_in_its_format() {
    for (code, number, shown) in [
        ("[$€-407]#,##0.00", 1234.5, "€1,234.50"),
        ("\"¥\"#,##0;[Red]-\"¥\"#,##0", -80.0, "-¥80"),
        ("_(* #,##0.00_);_(* (#,##0.00)", -5.0, "(5.00)"),
        ("000-0000", 123_456.0, "012-3456"),
        ("# ?/?", 1.375, "1 3/8"),
        ("0.0\" kg\"", 2.0, "2.0 kg"),
        ("0.00E+00", 4e6, "4.00E+06"),
    ] {
        assert_has(
            &text("a.xml", in_format(code, number)),
            &[&format!("| {shown} |")],
        );
    }
}

proptest! {
    #![proptest_config(seeded(400))]

    #[test]
    fn any_number_format_gives_some_text(code in "(0{1,25}|[#?]{1,25}|[.,%/; _*\\\\@\"-]|E\\+|\\[[$<>=h€a0-9-]{0,5}\\]|[ymdhs]|元|[0-9]{1,22}){1,9}", number in prop_oneof![-1e4..1e4, -1e15..1e15, 0.0..1e-9, Just(0.0)]) {
        let is_read = matches!(attempt("a.xml", in_format(&code, number)), Ok(Converted::Documents { .. }));
        prop_assert!(is_read);
    }
}
