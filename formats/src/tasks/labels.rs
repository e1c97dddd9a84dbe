//! What the words for status and priority mean.

use crate::dates::is_date;
use crate::text::{fold, is_among, look_up};
use crate::{Progress, Urgency};

const STAGES: [(Progress, &str); 5] = [
    (
        Progress::Pending,
        "pending todo backlog productbacklog sprintbacklog open new notstarted planned ready \
         selectedfordevelopment reopened next upnext later someday icebox ideas inbox triage \
         offen neu geplant zuerledigen nichtbegonnen afaire ouvert nouveau noncommence \
         nondemarre pendiente porhacer abierto nuevo noiniciado noiniciada",
    ),
    (
        Progress::InProgress,
        "inprogress doing started active ongoing underway wip workinprogress workingonit \
         indevelopment inreview review underreview codereview readyforreview testing intesting \
         qa inqa ontrack atrisk inarbeit inbearbeitung begonnen inprufung encours enrevue \
         encurso enprogreso enproceso enrevision",
    ),
    (
        Progress::Blocked,
        "blocked onhold hold waiting waitingfor stuck paused impeded blockiert wartend pausiert \
         bloque bloquee enattente bloqueado bloqueada enespera",
    ),
    (
        Progress::Completed,
        "done completed complete closed resolved finished fixed shipped released delivered \
         erledigt fertig abgeschlossen geschlossen termine terminee fait fini ferme resolu \
         hecho completado completada terminado terminada finalizado finalizada cerrado resuelto",
    ),
    (
        Progress::Cancelled,
        "cancelled canceled wontdo wontfix willnotdo notdoing dropped abandoned rejected declined \
         duplicate obsolete invalid cannotreproduce abgebrochen storniert verworfen abgelehnt \
         annule annulee abandonne cancelado cancelada descartado",
    ),
];

const PRIORITIES: [(Urgency, &str); 3] = [
    (
        Urgency::High,
        "high highest veryhigh urgent important critical blocker major h p0 p1 1 hoch hochste \
         dringend wichtig haute haut elevee urgente alta alto importante",
    ),
    (Urgency::Medium, "medium normal med moderate m p2 2 mittel moyenne moyen normale media medio"),
    (
        Urgency::Low,
        "low lowest verylow minor trivial l p3 p4 3 4 5 niedrig niedrigste gering basse bas faible \
         baja bajo",
    ),
];

impl Progress {
    /// What a status label such as "In Review", "Done" or "Won't do" means, if it is known.
    pub fn from_stage(label: &str) -> Option<Progress> {
        look_up(without_ordinal(label), &STAGES)
    }
}

pub(super) fn urgency(label: &str) -> Option<Urgency> {
    let folded = fold(label);
    let word = folded.trim_start_matches("priority").trim_end_matches("priority");
    look_up(without_ordinal(word), &PRIORITIES).or_else(|| look_up(word, &PRIORITIES))
}

/// People number labels to sort them: "3. Done".
fn without_ordinal(label: &str) -> &str {
    label.trim_start_matches(|c: char| !c.is_alphabetic())
}

/// The cells of one row that bear on its progress.
pub(super) struct Signs<'a> {
    pub status: &'a str,
    pub stage: &'a str,
    pub completed: &'a str,
    pub resolution: &'a str,
}

impl Signs<'_> {
    pub fn progress(&self) -> Option<Progress> {
        use Progress::{Blocked, Cancelled, Completed};

        let (status, stage) = (Progress::from_stage(self.status), Progress::from_stage(self.stage));
        // The stage refines a coarse status: Jira files "Won't do" under the category "Done".
        let labelled = match (status, stage) {
            (_, Some(Cancelled)) | (Some(Cancelled), _) => return Some(Cancelled),
            (Some(Completed), _) => status,
            (_, Some(Blocked)) => stage,
            _ => status.or(stage),
        };
        match (completion(self.completed), labelled) {
            (Some(Completed), _) => Some(Completed),
            // A reopened issue may keep its resolution, so that never overrules an open status.
            (marked, Some(Completed) | None) => self.outcome().or(labelled).or(marked),
            _ => labelled,
        }
    }

    fn outcome(&self) -> Option<Progress> {
        if self.resolution.is_empty() || is_among(&fold(self.resolution), "unresolved none") {
            return None;
        }
        let cancelled = Progress::from_stage(self.resolution) == Some(Progress::Cancelled);
        Some(if cancelled { Progress::Cancelled } else { Progress::Completed })
    }
}

/// A "Completed" column holds a date, a tick, a yes or a percentage.
fn completion(cell: &str) -> Option<Progress> {
    if cell.is_empty() {
        return None;
    }
    let ticked =
        cell.starts_with(['✓', '✔', '✅', '☑']) || is_among(&fold(cell), "x y yes true ja wahr oui vrai si verdadero");
    if ticked || is_date(cell) {
        return Some(Progress::Completed);
    }
    let Ok(number) = cell.trim_end_matches(['%', ' ']).replace(',', ".").parse::<f64>() else {
        return Progress::from_stage(cell);
    };
    // A spreadsheet stores 100% as 1.
    Some(if number >= 100.0 || (number == 1.0 && !cell.ends_with('%')) {
        Progress::Completed
    } else if number > 0.0 {
        Progress::InProgress
    } else {
        Progress::Pending
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn stages_are_known_however_they_are_decorated() {
        assert_eq!(Progress::from_stage("In Review"), Some(Progress::InProgress));
        assert_eq!(Progress::from_stage("3. DONE 🎉"), Some(Progress::Completed));
        assert_eq!(Progress::from_stage("Won’t do"), Some(Progress::Cancelled));
        assert_eq!(Progress::from_stage("À faire"), Some(Progress::Pending));
        assert_eq!(Progress::from_stage("Not done"), None);
        assert_eq!(Progress::from_stage(""), None);
    }

    #[test]
    fn the_word_in_a_priority_outranks_its_number() {
        assert_eq!(urgency("2 - High"), Some(Urgency::High));
        assert_eq!(urgency("P2"), Some(Urgency::Medium));
        assert_eq!(urgency("Low priority"), Some(Urgency::Low));
    }

    #[test]
    fn completion_is_a_tick_a_date_or_a_percentage() {
        for cell in ["x", "✓", "TRUE", "2026-03-04", "100 %", "1"] {
            assert_eq!(completion(cell), Some(Progress::Completed), "{cell}");
        }
        assert_eq!(completion("1%"), Some(Progress::InProgress));
        assert_eq!(completion("no"), None);
    }
}
