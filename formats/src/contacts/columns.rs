//! Which column of an address book holds what. Names are folded, and the earlier name wins.

use std::sync::LazyLock;

use regex::Regex;

use crate::report::Report;
use crate::table::{Header, Heading, Row};
use crate::text::pattern;

const FULL_NAMES: &str = "fullname displayname contactname name contact contactperson person \
    customername clientname ansprechpartner nomcomplet nom nombrecompleto nombre";
const GIVEN_NAMES: &str = "firstname givenname forename first vorname prenom";
const MIDDLE_NAMES: &str = "middlename additionalname";
const FAMILY_NAMES: &str = "lastname familyname surname last nachname nomdefamille apellidos apellido";
const ORGANIZATIONS: &str = "organizationname organization1name company companyname organization \
    organisation firma unternehmen societe entreprise empresa organizacion";
const JOB_TITLES: &str = "jobtitle organizationtitle organization1title position role title \
    funktion fonction poste cargo puesto";

static EMAIL: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        "^(work|home|business|personal|primary|secondary|other|contact|customer|client|adresse)?\
         (e?mails?|courriel|correo|correoelectronico)[0-9]*(address|adresse|value)?[0-9]*$",
    )
});
static PHONE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        "^(work|home|business|mobile|cell|primary|other|contact|customer|client|car|companymain)?\
         (phone|telephone|telefono?|tel|mobile?|cell|handy|portable|movil|celular)\
         [0-9]*(number|nummer|no|value)?$",
    )
});

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Field {
    FullName,
    NamePart,
    Email,
    Phone,
    Organization,
    JobTitle,
}

impl Field {
    pub fn map(self, column: &str, report: &mut Report) {
        let name = match self {
            Self::FullName | Self::NamePart => "name",
            Self::Email => "emails",
            Self::Phone => "phones",
            Self::Organization => "organization",
            Self::JobTitle => "jobTitle",
        };
        report.map(column, name);
    }
}

pub(crate) struct ContactColumns {
    pub(super) source: &'static str,
    found: Vec<(Field, Heading)>,
}

impl ContactColumns {
    pub fn find(header: &Header) -> Option<Self> {
        let (mut given, mut family) = (header.find(GIVEN_NAMES), header.find(FAMILY_NAMES));
        let mut full = header.find(FULL_NAMES);
        // Beside one part of a name, "Name", "Nom" or "Nombre" is the other part.
        if given.is_some() != family.is_some()
            && let Some(other) = header.find("name nom nombre")
        {
            (full, given, family) = (None, given.or(Some(other)), family.or(Some(other)));
        }
        let single = [
            (Field::FullName, full),
            (Field::NamePart, given),
            (Field::NamePart, header.find(MIDDLE_NAMES)),
            (Field::NamePart, family),
            (Field::Organization, header.find(ORGANIZATIONS)),
            (Field::JobTitle, header.find(JOB_TITLES)),
        ];
        let mut found: Vec<(Field, Heading)> =
            (single.into_iter()).filter_map(|(field, heading)| Some((field, heading?.clone()))).collect();
        for heading in header.headings() {
            if EMAIL.is_match(&heading.stem) {
                found.push((Field::Email, heading.clone()));
            } else if PHONE.is_match(&heading.stem) {
                found.push((Field::Phone, heading.clone()));
            }
        }
        let columns = Self { source: source_of(header), found };
        let reachable = columns.has(Field::Email) || columns.has(Field::Phone);
        // An address among unknown columns, with no name, could as well be a list of orders.
        let about_people = columns.has_name() || columns.count() == header.headings().len();
        (reachable && about_people).then_some(columns)
    }

    pub fn has_name(&self) -> bool {
        self.has(Field::FullName) || self.has(Field::NamePart)
    }

    pub fn count(&self) -> usize {
        self.found.len()
    }

    fn has(&self, field: Field) -> bool {
        self.found.iter().any(|(found, _)| *found == field)
    }

    pub(super) fn cells(&self, field: Field, row: &Row) -> Vec<String> {
        let headings = self.found.iter().filter(|(found, _)| *found == field);
        headings.map(|(_, heading)| row.cell(heading.column).to_owned()).collect()
    }

    pub(super) fn map(&self, report: &mut Report) {
        for (field, heading) in &self.found {
            field.map(&heading.text, report);
        }
    }
}

fn source_of(header: &Header) -> &'static str {
    if header.has("email1value phone1value") {
        "google"
    } else if header.has("emailaddress") && header.has("email2address businessphone") {
        "outlook"
    } else {
        "sheet"
    }
}
