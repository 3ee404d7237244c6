//! Finding the browser, and the folders that it is allowed to use.

use std::{
    env,
    fs::{self, File},
    io::{self, Read},
    path::{Path, PathBuf},
};

use super::LaunchError;
use crate::{store, system};

const FLATPAK_IDS: [&str; 2] = ["org.chromium.Chromium", "com.google.Chrome"];

/// A package format that hides the temporary folder and the home folder's dot-directories from the browser.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Confinement {
    Snap(String),
    Flatpak(String),
}

/// A Chromium-based browser on this machine.
#[derive(Clone, Debug)]
pub struct Executable {
    path: PathBuf,
    pub(super) confinement: Option<Confinement>,
}

impl Executable {
    /// The browser that was asked for, else the first one installed.
    pub fn find(asked: Option<&Path>) -> Result<Executable, LaunchError> {
        let installed = || headless_chrome::browser::default_executable().ok().or_else(installed_flatpak);
        let path = asked.map(PathBuf::from).or_else(installed).ok_or(LaunchError::NoBrowser)?;
        Ok(Executable { confinement: confinement(&path), path })
    }

    /// Where it is.
    pub fn path(&self) -> &Path {
        &self.path
    }

    fn confined_dir(&self) -> Option<PathBuf> {
        let folder = match self.confinement.as_ref()? {
            Confinement::Snap(name) => format!("snap/{name}/common"),
            Confinement::Flatpak(id) => format!(".var/app/{id}/data"),
        };
        Some(dirs::home_dir()?.join(folder).join("browser-keyboard"))
    }

    pub(super) fn temp_dir(&self) -> io::Result<PathBuf> {
        self.confined_dir().map_or(Ok(env::temp_dir()), |folder| system::create_private_dir(&folder).map(|()| folder))
    }

    pub(super) fn profiles_dir(&self) -> io::Result<PathBuf> {
        Ok(self.confined_dir().map_or_else(store::data_dir, Ok)?.join("profiles"))
    }
}

fn installed_flatpak() -> Option<PathBuf> {
    let installations = dirs::data_dir().into_iter().chain(["/var/lib".into()]);
    installations
        .flat_map(|root| FLATPAK_IDS.map(|id| root.join("flatpak/exports/bin").join(id)))
        .find(|it| it.exists())
}

fn confinement(path: &Path) -> Option<Confinement> {
    let name = path.file_name()?.to_str()?.to_owned();
    if path.parent()?.ends_with("flatpak/exports/bin") {
        return Some(Confinement::Flatpak(name));
    }
    if fs::canonicalize(path).ok()?.ends_with("snap") {
        return Some(Confinement::Snap(name));
    }
    // Ubuntu's `chromium-browser` is a short script that starts the snap.
    let mut script = String::new();
    File::open(path).ok()?.take(4096).read_to_string(&mut script).ok()?;
    script.contains("/snap/bin/chromium").then(|| Confinement::Snap("chromium".into()))
}
