//! Writing the page to files after an action, so that an agent can look at it without another call.

use std::{
    fs, io,
    path::{Path, PathBuf},
};

use tokio::sync::Mutex;

use super::{
    Call, Image, Result,
    tools::{off_the_runtime, reading::to_markdown},
};
use crate::{
    browser::{
        page::{Area, Page, Reading, Summary},
        secrets,
    },
    store, system,
};

/// The oldest captures make way for new ones beyond these.
const MOST_CAPTURES: usize = 200;
const MOST_BYTES: u64 = 256 << 20;
const LONGEST_FACT: usize = 300;

/// The captures that this process wrote. It is held throughout a capture, so a marking misses none in the making.
static WRITTEN: Mutex<Written> = Mutex::const_new(Written { latest: 0, folders: Vec::new() });

struct Written {
    latest: u64,
    /// Each with the document that it shows.
    folders: Vec<((String, u64), PathBuf)>,
}

impl Written {
    fn delete(&mut self, page: &Page) -> io::Result<()> {
        let document = page.document();
        for (_, folder) in self.folders.iter().filter(|(of, folder)| *of == document && folder.exists()) {
            fs::remove_dir_all(folder)?;
        }
        self.folders.retain(|(of, _)| *of != document);
        Ok(())
    }
}

/// Deletes every capture of the page's present document.
pub async fn forget(page: &Page) -> io::Result<()> {
    WRITTEN.lock().await.delete(page)
}

/// Captures the call's tab, and returns the words for that in the reply.
pub async fn take(call: &Call) -> Result<String> {
    let page = call.page().await?;
    if page.tab().dialog().is_some() {
        return Ok("No capture while the dialog is open.".into());
    }
    let mut written = WRITTEN.lock().await;
    let (document, mut exposure) = (page.document(), page.exposure().await?);
    let mut files = None;
    if !exposure.forbids_pictures() {
        let (html, drawn) = (page.read(None, Reading::Html), page.read(None, Reading::DrawnHtml));
        files = Some(tokio::try_join!(html, drawn, page.screenshot(&Area::View))?);
        exposure = page.exposure().await?;
    }
    let (Summary { title, headings, links, buttons, fields }, view) =
        tokio::try_join!(page.summary(), page.viewport())?;
    let url = secrets::clip(&page.tab().url(), LONGEST_FACT);
    let facts = format!(
        "URL: {url}\nSize: {}x{}\nLinks: {links}, buttons: {buttons}, fields: {fields}",
        view.width, view.height
    );
    if exposure.marked {
        written.delete(&page)?;
    }
    let Some((html, drawn, picture)) = files.filter(|_| !exposure.forbids_pictures()) else {
        return Ok(format!(
            "No capture: the page shows a credential, or has an element marked data-sen-secret.\n{facts}"
        ));
    };

    let console = page.console().into_iter().map(|line| line + "\n").collect();
    let files = [
        ("page.html", call.redact(html).await?.into_bytes()),
        ("page.md", to_markdown(call, drawn).await?.into_bytes()),
        ("screenshot.png", Image(picture).to_png()?),
        ("console-log.txt", call.redact(console).await?.into_bytes()),
    ];
    let names = files.each_ref().map(|(name, _)| *name);
    // The record is made with the files, since the call may be cancelled while they are written.
    let store = move || {
        let (number, folder) = store_files(written.latest, &files)?;
        written.latest = number;
        written.folders.retain(|(_, folder)| folder.exists());
        written.folders.push((document, folder.clone()));
        io::Result::Ok((number, folder))
    };
    let (number, folder) = off_the_runtime(store).await??;
    let paths = names.map(|name| folder.join(name).display().to_string()).join("\n");
    let [title, headings] = [title, headings.join(" | ")].map(|text| secrets::clip(&text, LONGEST_FACT));
    Ok(format!("Capture {number}\n{facts}\nTitle: {title}\nHeadings: {headings}\n{paths}"))
}

/// Writes files to a new folder whose number is above `latest` and above every other process's.
fn store_files(latest: u64, files: &[(&str, Vec<u8>)]) -> io::Result<(u64, PathBuf)> {
    let root = store::data_dir()?.join("captures");
    system::create_private_dir(&root)?;
    let folder_of = |number: u64| root.join(format!("{number:06}"));
    let mut numbers: Vec<u64> =
        fs::read_dir(&root)?.filter_map(|it| it.ok()?.file_name().to_str()?.parse().ok()).collect();
    numbers.sort_unstable_by(|a, b| b.cmp(a));

    let mut bytes = files.iter().map(|(_, content)| content.len() as u64).sum::<u64>();
    if bytes > MOST_BYTES {
        return Err(io::Error::other(format!("the page is over {} MB", MOST_BYTES >> 20)));
    }
    for (newer, folder) in (1..).zip(numbers.iter().copied().map(folder_of)) {
        bytes += size_of(&folder);
        if newer >= MOST_CAPTURES || bytes > MOST_BYTES {
            // Another process may be at it too.
            let _ = fs::remove_dir_all(folder);
        }
    }

    let mut number = latest.max(numbers.first().copied().unwrap_or(0)) + 1;
    while let Err(error) = fs::create_dir(folder_of(number)) {
        if error.kind() != io::ErrorKind::AlreadyExists {
            return Err(error);
        }
        number += 1;
    }
    files.iter().try_for_each(|(name, content)| fs::write(folder_of(number).join(name), content))?;
    Ok((number, folder_of(number)))
}

fn size_of(folder: &Path) -> u64 {
    fs::read_dir(folder).into_iter().flatten().filter_map(|entry| Some(entry.ok()?.metadata().ok()?.len())).sum()
}
