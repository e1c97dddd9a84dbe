//! Which column of a task list holds what. Names are folded, and the earlier name wins.

use crate::report::Report;
use crate::table::{Header, Heading, Row};

const TASK_TITLES: &str = "taskname tasktitle task tasks actionitem actionitems todo cardname \
    aufgabenname aufgabe aufgaben nomdelatache tache taches nombredelatarea nombredetarea tarea \
    tareas";
/// These head many other lists too, so they count only beside a column that tracks work.
const GENERAL_TITLES: &str = "summary title name subject action activity deliverable workitem \
    item issue what milestone zusammenfassung titel betreff bezeichnung titre resume nom objet \
    titulo resumen nombre asunto actividad";
const KEYS: &str = "issuekey taskkey key taskid ticketid ticketno issueno cardid itemid id \
    issueid identifier reference ref vorgangsschlussel schlussel aufgabenid kennung cledeticket \
    cle iddetache identifiant clavedeincidencia clave iddetarea";
const ROW_NUMBERS: &str = "no nr num number taskno itemno row sno ndeg numero nummer lfdnr";
const DESCRIPTIONS: &str = "description taskdescription notes details note desc beschreibung \
    notizen descripcion notas detalles";
const PROJECTS: &str = "projectname project projects boardname board planname workstream \
    projektname projekt nomduprojet projet nombredelproyecto proyecto projectkey";
const ASSIGNEES: &str = "assignee assigneename assignedto assignees owner taskowner responsible \
    assigned who members bearbeiter zugewiesenan zugewiesen verantwortlich verantwortlicher \
    zustandig zustaendig responsable assignea attribuea asignadoa asignado";
const ASSIGNEE_EMAILS: &str = "assigneeemail assignedtoemail owneremail responsibleemail email \
    emailaddress emailadresse courriel correo correoelectronico";
const STAGES: &str = "sectioncolumn bucketname listname stage section bucket list column phase \
    spalte abschnitt etape colonne etapa columna status taskstatus state zustand statut etat estado";
const STATUSES: &str = "statuscategory statuskategorie status taskstatus state zustand statut etat \
    estado progress fortschritt avancement progression progreso";
const COMPLETIONS: &str = "completedat completeddate completedon datecompleted completed complete \
    done finished percentcomplete erledigtam erledigt abgeschlossen termine terminee fait \
    completado completada hecho progress fortschritt avancement progreso";
const RESOLUTIONS: &str = "resolution losung resolucion";
const PRIORITIES: &str = "priority prio urgency importance prioritat prioritaet priorite prioridad";
const DUE_DATES: &str = "duedate due dueon dueby datedue deadline targetdate enddate finishdate \
    finish bywhen when falligkeitsdatum falligam fallig falligkeit faellig frist termin \
    datedecheance echeance datelimite fechadevencimiento vencimiento fechalimite fechadeentrega";
const ESTIMATES: &str = "estimatedays estimateddays effortdays durationdays originalestimate \
    estimate estimatehours estimatedhours estimatedtime timeestimate efforthours effort duration \
    days hours aufwand schatzung dauer tage stunden estimation duree jours heures estimacion \
    duracion dias horas";
const DEPENDENCIES: &str = "blockedby dependson dependencies dependency predecessors predecessor \
    inwardissuelinkblocks inwardissuelinkblocker abhangigvon abhangigkeiten vorganger dependde \
    dependances bloquepar dependede dependencias bloqueadopor";

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Field {
    Key,
    RowNumber,
    Title,
    Description,
    Project,
    Assignee,
    AssigneeEmail,
    Stage,
    Status,
    Completed,
    Resolution,
    Priority,
    DueDate,
    Estimate,
    Dependencies,
}

impl Field {
    /// The name in [`crate::Import::mapping`].
    pub fn name(self) -> Option<&'static str> {
        Some(match self {
            Self::RowNumber => return None,
            Self::Key => "key",
            Self::Title => "title",
            Self::Description => "description",
            Self::Project => "project",
            Self::Assignee => "assignee",
            Self::AssigneeEmail => "assigneeEmail",
            Self::Stage => "stage",
            Self::Status => "status",
            Self::Completed | Self::Resolution => "completed",
            Self::Priority => "priority",
            Self::DueDate => "dueDate",
            Self::Estimate => "estimateDays",
            Self::Dependencies => "dependencies",
        })
    }

    fn tracks_work(self) -> bool {
        !matches!(self, Self::Key | Self::RowNumber | Self::Title | Self::Description)
    }

    pub fn map(self, column: &str, report: &mut Report) {
        if let Some(name) = self.name() {
            report.map(column, name);
        }
    }
}

pub(crate) struct TaskColumns {
    pub(super) source: &'static str,
    titled_as_tasks: bool,
    /// One column can serve two fields, as "Status" does for stage and status.
    found: Vec<(Field, Heading)>,
}

impl TaskColumns {
    pub fn find(header: &Header) -> Option<Self> {
        let source = source_of(header);
        let task_title = header.find(TASK_TITLES);
        let named_title = task_title.or_else(|| header.find(GENERAL_TITLES));
        let (title, description) = match (named_title, header.find(DESCRIPTIONS)) {
            (Some(title), description) => (title, description),
            // A home-made action log often has only a description.
            (None, Some(description)) if source == "sheet" => (description, None),
            (None, _) => return None,
        };
        let (stage, email) = (header.find(STAGES), header.find(ASSIGNEE_EMAILS));
        let single = [
            (Field::Key, header.find(KEYS)),
            (Field::RowNumber, header.find(ROW_NUMBERS)),
            (Field::Title, Some(title)),
            (Field::Description, description),
            (Field::Project, header.find(PROJECTS)),
            (Field::Assignee, header.find(ASSIGNEES).or(email)),
            (Field::AssigneeEmail, email),
            (Field::Stage, stage),
            (Field::Status, header.find(STATUSES).or(stage)),
            (Field::Completed, header.find(COMPLETIONS)),
            (Field::Resolution, header.find(RESOLUTIONS).filter(|_| source == "jira")),
            (Field::Priority, header.find(PRIORITIES)),
            (Field::DueDate, header.find(DUE_DATES)),
            (Field::Estimate, header.find(ESTIMATES)),
        ];
        // Jira repeats its link column once for each link.
        let links = header.find_all(DEPENDENCIES);
        let found: Vec<(Field, Heading)> = single
            .into_iter()
            .chain(links.into_iter().map(|heading| (Field::Dependencies, Some(heading))))
            .filter_map(|(field, heading)| Some((field, heading?.clone())))
            .collect();
        let titled_as_tasks = task_title.is_some();
        let tracks_work = found.iter().any(|(field, _)| field.tracks_work());
        (titled_as_tasks || tracks_work).then_some(Self { source, titled_as_tasks, found })
    }

    /// Whether no address book would have these columns.
    pub fn is_unmistakable(&self) -> bool {
        self.titled_as_tasks || self.source != "sheet" || self.heading(Field::DueDate).is_some()
    }

    pub fn count(&self) -> usize {
        self.found.len()
    }

    pub(super) fn heading(&self, field: Field) -> Option<&Heading> {
        self.found.iter().find(|(found, _)| *found == field).map(|(_, heading)| heading)
    }

    pub(super) fn cell<'a>(&self, field: Field, row: &'a Row) -> &'a str {
        self.heading(field).map_or("", |heading| row.cell(heading.column))
    }

    pub(super) fn cells<'a>(&self, field: Field, row: &'a Row) -> Vec<&'a str> {
        let headings = self.found.iter().filter(|(found, _)| *found == field);
        headings.map(|(_, heading)| row.cell(heading.column)).collect()
    }

    pub(super) fn map(&self, report: &mut Report) {
        for (field, heading) in &self.found {
            field.map(&heading.text, report);
        }
    }
}

fn source_of(header: &Header) -> &'static str {
    if header.has("issuekey vorgangsschlussel cledeticket clavedeincidencia") {
        "jira"
    } else if header.has("bucketname") {
        "planner"
    } else if header.has("taskid") && header.has("sectioncolumn completedat") {
        "asana"
    } else {
        "sheet"
    }
}
