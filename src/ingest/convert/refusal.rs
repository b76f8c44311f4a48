//! Why a file cannot be read, and what to do about it.

use crate::base::{
    finding::{Code, Finding, Result},
    limits::{FILE_BYTES, FILE_CELLS, MEGABYTE},
    phrase::shortened,
};
use crate::ingest::recognition;
use std::fmt::Display;

/// Refuses the formats that are known by their first bytes and are not read.
pub fn check_signature(bytes: &[u8]) -> Result<()> {
    let starts = |signatures: &[&[u8]]| {
        signatures
            .iter()
            .any(|signature| bytes.starts_with(signature))
    };
    if starts(&[b"\xD0\xCF\x11\xE0"]) {
        // Office keeps an encrypted file of today in the container of its old formats.
        let marker: Vec<u8> = "EncryptedPackage"
            .bytes()
            .flat_map(|byte| [byte, 0])
            .collect();
        return Err(
            if bytes.windows(marker.len()).any(|window| window == marker) {
                encrypted()
            } else if cfb::CompoundFile::open(std::io::Cursor::new(bytes)).is_err()
                && bytes.len() >= 512
            {
                damaged("OLE")
            } else {
                other_office()
            },
        );
    }
    let brand = bytes.get(8..12).unwrap_or_default();
    if starts(&[b"\x89PNG", b"\xFF\xD8\xFF", b"GIF87a", b"GIF89a"])
        || (starts(&[b"RIFF"]) && brand == b"WEBP")
        || (starts(&[b"BM"]) && bytes.get(6..10) == Some(&[0; 4]))
    {
        return Err(picture());
    }
    if starts(&[b"II*\0", b"MM\0*"]) || (starts(&[b"\0\0\0"]) && matches!(brand, b"heic" | b"avif"))
    {
        return Err(other_picture());
    }
    if starts(&[b"Rar!\x1A", b"7z\xBC\xAF", b"\x1F\x8B", b"\xFD7zXZ"]) {
        return Err(Code::Unreadable
            .because(phrase!("It is compressed in a format other than ZIP."))
            .fix(phrase!("Unpack it and add the files inside.")));
    }
    Ok(())
}

pub fn binary(extension: &str) -> Finding {
    if matches!(
        extension,
        "docx" | "pptx" | "xlsx" | "xls" | "odt" | "ods" | "odp" | "epub" | "zip" | "pdf"
    ) {
        return damaged(extension.to_uppercase());
    }
    if matches!(extension, "txt" | "md" | "csv" | "tsv" | "json" | "html") {
        return Code::Unreadable
            .because(phrase!(
                "It is not a document, or it is UTF-16 without a byte order mark."
            ))
            .fix(phrase!("Save it as UTF-8 and add it again."));
    }
    Code::Unreadable
        .because(phrase!(
            "It is not a document in a format that Limpid reads."
        ))
        .fix(phrase!(
            "Save it as PDF, DOCX, PPTX, XLSX, HTML, Markdown, text, CSV or JSON."
        ))
}

pub fn picture() -> Finding {
    Code::Unreadable
        .because(phrase!("It is a picture."))
        .fix(recognition::remedy())
}

pub fn other_picture() -> Finding {
    Code::Unreadable
        .because(phrase!(
            "It is a picture in a format that Limpid does not read."
        ))
        .fix(phrase!(
            "Save it as PDF, PNG or JPEG, whose text can be recognised (OCR)."
        ))
}

pub fn other_office() -> Finding {
    Code::Unreadable
        .because(phrase!(
            "It is in an office format that Limpid does not read, such as DOC, PPT, RTF or MSG."
        ))
        .fix(phrase!("Open it and save it as DOCX, XLSX, PPTX or PDF."))
}

pub fn encrypted() -> Finding {
    Code::Unreadable
        .because(phrase!("It is protected by a password."))
        .fix(phrase!(
            "Open it with the password and save a copy without one."
        ))
}

pub fn damaged(detail: impl Display) -> Finding {
    let detail = shortened(&detail.to_string(), 200);
    Code::Unreadable
        .because(phrase!(
            "The file is damaged or incomplete ({detail}).",
            detail = detail
        ))
        .fix(phrase!(
            "Download it again, or open it in the program that made it and save a new copy."
        ))
}

/// Merged cells and shared strings let a small file stand for a vast text.
pub fn check_text_size(bytes: usize) -> Result<()> {
    if bytes <= FILE_BYTES {
        return Ok(());
    }
    Err(Code::LimitExceeded
        .because(phrase!(
            "Its text is larger than the limit of {limit} MB.",
            limit = FILE_BYTES / MEGABYTE
        ))
        .fix(phrase!("Split it into smaller files.")))
}

pub fn too_many_cells() -> Finding {
    Code::LimitExceeded
        .because(phrase!(
            "It has more than the limit of {limit} cells.",
            limit = FILE_CELLS
        ))
        .fix(phrase!("Split it into smaller files."))
}
