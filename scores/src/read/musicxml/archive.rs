//! Compressed MusicXML: a zip archive that names its score in `META-INF/container.xml`.

use std::io::{Cursor, Read};

use zip::ZipArchive;

use super::xml::Document;
use crate::{Error, limits, text};

const CONTAINER: &str = "META-INF/container.xml";

type Archive<'a> = ZipArchive<Cursor<&'a [u8]>>;

/// The name and the text of the score inside.
pub(super) fn unpack(bytes: &[u8]) -> Result<(String, String), Error> {
    let mut archive = ZipArchive::new(Cursor::new(bytes)).map_err(damaged)?;
    if archive.index_for_name(CONTAINER).is_none() {
        let problem = format_args!("is a zip archive without {CONTAINER}, so not compressed MusicXML; unpack it first");
        return Err(Error::content(problem));
    }
    let name = score_name(&extract(&mut archive, CONTAINER)?).map_err(|error| error.in_file(CONTAINER))?;
    let score = extract(&mut archive, &name)?;
    Ok((name, score))
}

fn score_name(container: &str) -> Result<String, Error> {
    let mut document = Document::new(container);
    let root = document.enter()?.map(|root| document.complete(root)).transpose()?;
    let name = root.and_then(|root| root.child("rootfiles")?.child("rootfile")?.attribute("full-path"));
    let name = name.ok_or_else(|| Error::content("names no score; export the score again"))?;
    Ok(quick_xml::escape::unescape(&name).map_err(damaged)?.into_owned())
}

fn extract(archive: &mut Archive, name: &str) -> Result<String, Error> {
    let entry = archive.by_name(name).map_err(damaged)?;
    if entry.size() > limits::FILE_BYTES {
        return Err(Error::TooLarge);
    }
    // The stated size may be false.
    let mut bytes = Vec::new();
    entry.take(limits::FILE_BYTES + 1).read_to_end(&mut bytes).map_err(damaged)?;
    crate::read::check_size(&bytes)?;
    Ok(text::plain(&text::decode(&bytes)))
}

fn damaged(error: impl std::fmt::Display) -> Error {
    Error::content(format_args!("the zip archive is truncated or damaged ({error}); download or export it again"))
}
