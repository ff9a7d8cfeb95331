//! Matching the names in the options to the file's columns.

use std::collections::BTreeMap;

use super::{
    CsvOption::{ColumnNames, HeaderLine, IdColumns, Ignore, Separator},
    CsvReader, Kind, NoteKind, ReadError,
    layout::Layout,
    names::NameIndex,
    note::Notes,
    spelling::{canonical, quoted, quoted_list},
};

/// The name under which a data frame's row labels can identify the rows.
const INDEX: &str = "index";

/// A column to read.
pub struct Selected {
    pub name: String,
    pub field: usize,
    pub kind: Option<Kind>,
    pub spellings: Option<Vec<String>>,
}

/// For each field, whether the options leave it out.
pub fn ignored(layout: &Layout, options: &CsvReader) -> Result<Vec<bool>, ReadError> {
    let header = Header::new(layout);
    let mut ignored = vec![false; layout.names.len()];
    for name in &options.ignore {
        // Where the columns to read are listed, a misspelt name here cannot let one in.
        let fields =
            if options.only.is_some() { header.index.find(name) } else { header.all(name)? };
        fields.iter().for_each(|&field| ignored[field] = true);
    }
    Ok(ignored)
}

/// The field that has this name.
pub fn field(layout: &Layout, name: &str) -> Result<usize, ReadError> {
    Header::new(layout).one(name)
}

/// The fields of the columns that identify each row.
pub fn id_fields(layout: &Layout, names: &[String]) -> Result<Vec<usize>, ReadError> {
    let (header, mut fields) = (Header::new(layout), Vec::new());
    for name in names {
        match header.one(name) {
            Ok(field) => fields.push(field),
            Err(_) if name == INDEX && !layout.index_fields.is_empty() => {
                fields.extend(&layout.index_fields);
            }
            Err(mut error) => {
                error.options = &[IdColumns];
                return Err(error);
            }
        }
    }
    Ok(fields)
}

/// The names of the columns that are read unless others are listed.
pub fn usual_names(layout: &Layout, options: &CsvReader) -> Result<Vec<String>, ReadError> {
    let ignored = ignored(layout, options)?;
    let is_kept = |field: usize| !ignored[field] && !layout.index_fields.contains(&field);
    let kept = layout.names.iter().enumerate().filter(|&(field, _)| is_kept(field));
    Ok(kept.map(|(_, name)| name.clone()).filter(|name| !name.is_empty()).collect())
}

/// The columns to read, in the table's order.
pub fn select(
    layout: &Layout,
    options: &CsvReader,
    notes: &mut Notes,
) -> Result<Vec<Selected>, ReadError> {
    let header = Header::new(layout);
    let ignored = ignored(layout, options)?;
    let kept = || layout.names.iter().enumerate().filter(|(field, _)| !ignored[*field]);
    let names = options.only.clone().map_or_else(|| usual_names(layout, options), Ok)?;
    if names.is_empty() {
        return Err(ReadError::new("every column is ignored", &[Ignore]));
    }
    header.require_all(&names)?;

    let mut kinds = BTreeMap::new();
    for (name, kind) in &options.kinds {
        kinds.insert(header.one(name)?, kind);
    }
    let mut spellings = BTreeMap::new();
    for (name, known) in &options.spellings {
        spellings.insert(header.one(name)?, known);
    }
    let mut taken = vec![None; layout.names.len()];
    let mut selected = Vec::new();
    for name in &names {
        let field = header.one(name)?;
        let spelled = &layout.names[field];
        if ignored[field] {
            return Err(ReadError::new("it is needed, but ignored", &[Ignore]).in_column(name));
        }
        if let Some(other) = taken[field].replace(name) {
            let cause = format!("it matches both {} and {}", quoted(other), quoted(name));
            return Err(header.fault(cause, &[]).in_column(spelled));
        }
        if canonical(name) != canonical(spelled) {
            let message = || format!("took column {} for {}", quoted(spelled), quoted(name));
            notes.add(NoteKind::NameSpelling, layout.header_line, message);
        }
        let kind = kinds.get(&field).map(|&kind| kind.clone());
        let spellings = spellings.remove(&field).cloned();
        selected.push(Selected { name: name.clone(), field, kind, spellings });
    }

    // pandas describes its default index in a Parquet file, but stores no column for it.
    let has_index_column = layout.stated_rows.is_none();
    let extra = kept().filter(|(field, name)| {
        taken[*field].is_none() && (!name.is_empty() || (*field == 0 && has_index_column))
    });
    let extra =
        Vec::from_iter(extra.map(|(_, name)| if name.is_empty() { "(no name)" } else { name }));
    if !extra.is_empty() {
        let message = || format!("columns left out: {}", quoted_list(&extra));
        notes.add(NoteKind::ExtraColumns, None, message);
    }
    Ok(selected)
}

struct Header<'a> {
    layout: &'a Layout,
    index: NameIndex,
}

impl<'a> Header<'a> {
    fn new(layout: &'a Layout) -> Self {
        Self { layout, index: NameIndex::new(layout.names.iter().map(String::as_str)) }
    }

    fn require_all(&self, names: &[impl AsRef<str>]) -> Result<(), ReadError> {
        let absent =
            Vec::from_iter(names.iter().filter(|n| self.index.find(n.as_ref()).is_empty()));
        if absent.is_empty() {
            return Ok(());
        }
        let (absent, present) = (quoted_list(absent), quoted_list(&self.layout.names));
        let cause = format!("no column is named {absent}; the header has {present}");
        let options: &[_] = match self.layout {
            Layout { stated_rows: Some(_), .. } => &[],
            Layout { separator: Some(_), names, .. } if names.len() == 1 => {
                &[Separator, HeaderLine, ColumnNames]
            }
            _ => &[HeaderLine, ColumnNames],
        };
        Err(self.fault(cause, options))
    }

    fn all(&self, name: &str) -> Result<&[usize], ReadError> {
        self.require_all(&[name]).map(|()| self.index.find(name))
    }

    fn one(&self, name: &str) -> Result<usize, ReadError> {
        match self.all(name)? {
            [first, second, ..] => {
                let cause = format!("fields {} and {} both have this name", first + 1, second + 1);
                Err(self.fault(cause, &[HeaderLine, Ignore]).in_column(name))
            }
            fields => Ok(fields[0]),
        }
    }

    fn fault(&self, cause: String, options: &'static [super::CsvOption]) -> ReadError {
        ReadError::new(cause, options).on_header(self.layout.header_line)
    }
}
