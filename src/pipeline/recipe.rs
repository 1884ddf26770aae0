//! The TOML file that describes a corpus, its models and its report.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use toml::Spanned;

use super::import::Analysis;
use super::recipe_text::{Section, Setting, Text};
use super::train::{Common, Kind, Request};
use super::{sample, writing};
use crate::source::{files, web};
use crate::store::Selection;
use crate::{eval, report, text};

const KEYS: [&str; 9] = [
    "name", "settings", "analysis", "source", "scrape", "model", "eval", "writing", "report",
];
const MODEL_KEYS: &str = "name, kind, genre, view, language, vocab, seed";

/// A recipe, checked and with its paths resolved.
#[derive(Debug)]
pub struct Recipe {
    /// A database belongs to the recipe of one name.
    pub name: String,
    pub analysis: text::Settings,
    pub sources: Vec<Placed<FileSource>>,
    pub scrape: Option<web::Settings>,
    pub models: Vec<Placed<Request>>,
    pub evaluations: Vec<Placed<Task<eval::Settings>>>,
    pub writings: Vec<Placed<Task<writing::Settings>>>,
    pub report: report::Settings,
    /// Whether the sources are folders of the built-in sample.
    pub(super) built_in: bool,
}

/// A step, with where the recipe asks for it.
#[derive(Debug)]
pub struct Placed<T> {
    pub place: String,
    pub step: T,
}

/// A `[[source]]`.
#[derive(Debug)]
pub struct FileSource {
    pub name: String,
    pub path: PathBuf,
    pub settings: files::Settings,
}

/// Something to do with some of the recipe's models.
#[derive(Debug)]
pub struct Task<S> {
    pub models: Vec<String>,
    pub settings: S,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum KindName {
    Ngram,
    Hmm,
    Lstm,
    Blend,
}

impl Recipe {
    /// Reads a recipe. `${name}` in any string stands for a value of `[settings]`, which `set` replaces.
    pub fn read(path: &Path, set: &[(String, String)]) -> Result<Self> {
        let text = files::read_text(path).context("cannot read the recipe")?;
        let (name, text) = (&path.display().to_string(), &text);
        let recipe = Self::parse(Text { name, text }, path, set)?;
        // Its report would call the songs model-written, and show lyrics generated from them.
        ensure!(
            recipe.name != sample::NAME,
            "{name}: the name {:?} is the built-in sample's; give the recipe another `name`",
            sample::NAME
        );
        Ok(recipe)
    }

    /// The recipe of the built-in sample.
    pub fn sample(set: &[(String, String)]) -> Result<Self> {
        let text = Text {
            name: "the sample's recipe",
            text: sample::RECIPE,
        };
        Ok(Self {
            name: sample::NAME.into(),
            built_in: true,
            ..Self::parse(text, Path::new(""), set)?
        })
    }

    fn parse(text: Text, path: &Path, set: &[(String, String)]) -> Result<Self> {
        let folder = path.parent().unwrap_or(path);
        let mut top = Section::parse(text)?;
        top.allow_only(&KEYS)?;
        let settings = settings(text, top.take("settings")?.unwrap_or_default(), set)?;
        top.substitute(&settings)?;

        let analysis = match top.take::<Spanned<Analysis>>("analysis")? {
            Some(analysis) => analysis
                .get_ref()
                .settings(folder)
                .with_context(|| text.place(&analysis.span()))?,
            None => text::Settings::default(),
        };
        let mut scrape: Option<web::Settings> = top.take("scrape")?;
        scrape
            .iter_mut()
            .for_each(|scrape| scrape.relative_to(folder));
        let mut report: report::Settings = top.take("report")?.unwrap_or_default();
        report.out = report.out.map(|out| folder.join(out));
        let sources = top
            .take_sections("source")?
            .into_iter()
            .map(|section| source(text, section, folder));
        let sources = sources.collect::<Result<Vec<_>>>()?;
        let models = top
            .take_sections("model")?
            .into_iter()
            .map(|section| model(text, section));
        let models = models.collect::<Result<Vec<_>>>()?;
        let scraped = scrape
            .iter()
            .flat_map(web::Settings::source_names)
            .collect();
        refuse_repeats("source", scraped, &sources, |source| &source.name)?;
        refuse_repeats("model", Vec::new(), &models, |model| &model.common.name)?;

        let names: Vec<String> = models
            .iter()
            .map(|model| model.step.common.name.clone())
            .collect();
        let mut evaluations = tasks(text, top.take_sections("eval")?, &names)?;
        if evaluations.is_empty() && !names.is_empty() {
            let step = Task {
                models: names.clone(),
                settings: Default::default(),
            };
            evaluations.push(Placed {
                place: text.name.into(),
                step,
            });
        }
        Ok(Self {
            name: top.take("name")?.unwrap_or_else(|| {
                path.file_name()
                    .unwrap_or_default()
                    .to_string_lossy()
                    .into()
            }),
            analysis,
            sources,
            scrape,
            models,
            evaluations,
            writings: tasks(text, top.take_sections("writing")?, &names)?,
            report,
            built_in: false,
        })
    }
}

fn settings(
    text: Text,
    written: BTreeMap<String, String>,
    set: &[(String, String)],
) -> Result<BTreeMap<String, Setting>> {
    let mut settings: BTreeMap<_, _> = written
        .into_iter()
        .map(|(name, value)| {
            (
                name,
                Setting {
                    value,
                    typed: false,
                },
            )
        })
        .collect();
    for (name, value) in set {
        let known: Vec<&String> = settings.keys().collect();
        ensure!(
            known.contains(&name),
            "--set {name}: {} has no such setting; its [settings] are {known:?}",
            text.name
        );
        settings.insert(
            name.clone(),
            Setting {
                value: value.clone(),
                typed: true,
            },
        );
    }
    Ok(settings)
}

fn source(text: Text, mut section: Section, folder: &Path) -> Result<Placed<FileSource>> {
    let path: Spanned<PathBuf> = section.need("path")?;
    // The last part alone, so that the data can move without its songs being stored twice.
    let last_part = || {
        path.get_ref()
            .file_name()
            .unwrap_or(path.get_ref().as_os_str())
            .to_string_lossy()
            .into()
    };
    let name: String = section.take("name")?.unwrap_or_else(last_part);
    if name.trim().is_empty() {
        return Err(text.error(
            &section.span,
            "a source needs a `path`, and a `name` that is not blank",
        ));
    }
    let mut settings: files::Settings = section.rest("path, name")?;
    settings.relative_to(folder);
    let step = FileSource {
        name,
        path: folder.join(path.get_ref()),
        settings,
    };
    Ok(Placed {
        place: text.place(&path.span()),
        step,
    })
}

fn model(text: Text, mut section: Section) -> Result<Placed<Request>> {
    let name: Spanned<String> = section.need("name")?;
    let genre: Option<Spanned<String>> = section.take("genre")?;
    let view: Option<Spanned<String>> = section.take("view")?;
    // What goes wrong in training is most often the choice of songs.
    let place = text.place(&genre.as_ref().or(view.as_ref()).unwrap_or(&name).span());
    let common = Common {
        name: name.into_inner(),
        selection: Selection {
            genre: genre.map(Spanned::into_inner),
            view: view.map(Spanned::into_inner),
            language: section.take("language")?,
        },
        vocab: section.take("vocab")?.unwrap_or_default(),
        seed: section.take("seed")?.unwrap_or(Common::SEED),
    };
    let places = section.places();
    let kind = match section.need("kind")? {
        KindName::Ngram => Kind::Ngram(section.rest(MODEL_KEYS)?),
        KindName::Hmm => Kind::Hmm(section.rest(MODEL_KEYS)?),
        KindName::Lstm => Kind::Lstm(section.rest(MODEL_KEYS)?),
        KindName::Blend => Kind::Blend {
            parts: section.take("parts")?.unwrap_or_default(),
            settings: section.rest(MODEL_KEYS)?,
        },
    };
    let step = Request { common, kind };
    step.check().map_err(|error| places.blame(error))?;
    Ok(Placed { place, step })
}

fn tasks<S: DeserializeOwned>(
    text: Text,
    sections: Vec<Section>,
    names: &[String],
) -> Result<Vec<Placed<Task<S>>>> {
    let task = |mut section: Section| {
        let listed: Option<Vec<Spanned<String>>> = section.take("models")?;
        if let Some(unknown) = listed
            .iter()
            .flatten()
            .find(|name| !names.contains(name.get_ref()))
        {
            let message = format_args!(
                "`models` names {:?}, but no [[model]] has that name",
                unknown.get_ref()
            );
            return Err(text.error(&unknown.span(), message));
        }
        let models = listed.map_or(names.to_vec(), |listed| {
            listed.into_iter().map(Spanned::into_inner).collect()
        });
        Ok(Placed {
            place: text.place(&section.span),
            step: Task {
                models,
                settings: section.rest("models")?,
            },
        })
    };
    sections.into_iter().map(task).collect()
}

fn refuse_repeats<T>(
    what: &str,
    mut taken: Vec<String>,
    steps: &[Placed<T>],
    name: fn(&T) -> &String,
) -> Result<()> {
    for Placed { place, step } in steps {
        let name = name(step);
        ensure!(
            !taken.contains(name),
            "{place}: another {what} is called {name:?}; give this one a `name` of its own"
        );
        taken.push(name.clone());
    }
    Ok(())
}
