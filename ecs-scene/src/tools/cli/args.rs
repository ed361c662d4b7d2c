//! The arguments. Their doc comments are the text of `--help`.

use std::path::PathBuf;

use clap::{Args, Parser};

/// Check, describe and run JSON scenes with this program's components
#[derive(Parser)]
pub(super) enum Command {
    /// Report every problem in scene files; exit with 1 if one is an error
    Check(Check),
    /// List the components with their fields, types and defaults
    Components,
    /// Print a JSON Schema of a scene, for editors and validators
    Schema {
        /// Forbid unknown components and fields
        #[arg(long)]
        strict: bool,
    },
    /// Load a scene or a save and update it, with no window
    Run(Run),
    /// Open a level in the editor, with no system running
    Edit {
        /// A level; it is created if it is missing
        file: PathBuf,
    },
    /// Turn a binary save into JSON; this needs none of its types
    Convert {
        /// A binary save, save slot or part
        file: PathBuf,
        /// The file to write [default: standard output]
        out: Option<PathBuf>,
    },
}

#[derive(Args)]
pub(super) struct Check {
    /// Scenes, saves or save slots
    #[arg(required = true, value_name = "FILE")]
    pub files: Vec<PathBuf>,
    /// Count warnings as errors
    #[arg(long)]
    pub strict: bool,
    /// Print the problems to standard output as JSON
    #[arg(long)]
    pub json: bool,
}

#[derive(Args)]
pub(super) struct Run {
    /// A scene, save or save slot
    pub file: PathBuf,
    /// Updates of 1/60 s to run; 0 only loads [default: 60, or no end with --watch or --inspect]
    #[arg(long, value_name = "N")]
    pub ticks: Option<u64>,
    /// Save the world at the end; "-" writes the JSON, and nothing else, to standard output
    #[arg(long, value_name = "OUT")]
    pub save: Option<PathBuf>,
    /// Make that save a binary one
    #[arg(long, requires = "save")]
    pub binary: bool,
    /// List each event with its tick and its payload
    #[arg(long)]
    pub trace: bool,
    /// Run in real time, and apply each saved edit of the file
    #[arg(long)]
    pub watch: bool,
    /// Run in real time, and print the address of a page that shows and edits the world
    #[arg(long)]
    pub inspect: bool,
}
