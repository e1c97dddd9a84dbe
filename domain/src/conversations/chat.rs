//! A person writes to AICOS in Boardroom.

use super::sending::{self, Word};
use super::{Channel, Direction, Message, MessageKind, MessageStatus, messages, questions};
use crate::prelude::*;
use crate::runs::{self, Run, RunKind};
use crate::text::{clip, inline, quote};
use crate::trust::Scope;
use crate::values::Text;
use crate::work::{TaskRef, TaskStatus};

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Said {
    pub text: Text<1, 50_000>,
    /// Without it a conversation begins, unless AICOS has just written and is awaiting an answer.
    pub conversation_id: Option<ConversationId>,
    /// Begins a conversation in any case.
    #[serde(default)]
    pub new_conversation: bool,
}

#[derive(Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Accepted {
    pub run_id: RunId,
    pub conversation_id: ConversationId,
}

/// Stores the message, and queues the run that answers it or wakes the one that waited for it.
pub async fn receive(cx: &Writer, said: Said) -> Result<Accepted> {
    let person = &cx.actor.contact_id;
    let (conversation_id, awaited) = conversation_for(cx, &said).await?;
    let message = cx
        .insert(Message {
            conversation_id: conversation_id.clone(),
            contact_id: person.clone(),
            direction: Direction::In,
            text: said.text.into(),
            status: MessageStatus::Received,
            created_at: cx.now,
            updated_at: cx.now,
            ..Default::default()
        })
        .await?;

    // A command speaks for its own task, when it runs. Other words answer whatever was asked.
    let is_command = Command::parse(&message.text).is_some();
    if !is_command {
        crate::schedules::follow_ups::heard_from(cx, None).await?;
        crate::chasing::state::heard_from(cx).await?;
        if let Some(asked) = awaited.as_ref().filter(|asked| !cx.is_owner() && asked.kind == MessageKind::Message) {
            pass_on(cx, asked, &message).await?;
        }
    }
    let may_answer = cx.is_owner() && cx.actor.scopes.contains(&Scope::Approve) && !is_command;
    if let Some(asked) = awaited.filter(|_| may_answer)
        && let Some(question) = questions::open_in(cx, &asked.id).await?
        && let Some(run_id) = questions::answer(cx, &question, &message.text, Some(&conversation_id)).await?.run_id
    {
        return Ok(Accepted { run_id, conversation_id });
    }
    let run = Run { kind: RunKind::Chat, message_id: Some(message.id), ..Default::default() };
    Ok(Accepted { run_id: runs::enqueue(cx, run, &cx.actor, Some(conversation_id.clone())).await?.id, conversation_id })
}

/// AICOS wrote on the owner's behalf, so the answer is the owner's.
async fn pass_on(cx: &Writer, asked: &Message, answer: &Message) -> Result<()> {
    let name = crate::people::get(cx, &answer.contact_id).await?.name;
    let text = format!(
        "{} answered “{}”:\n\n{}",
        inline(&name, 80),
        inline(&asked.text, 120),
        quote(&clip(&answer.text, 4000))
    );
    let word = Word {
        kind: MessageKind::Event,
        subject: format!("{name} answered"),
        text,
        mark: asked.current_mark(cx, &[]).await?,
        conversation: None,
    };
    sending::tell_owner(cx, word).await.map(drop)
}

/// The conversation, and its last message if that is one which AICOS sent unasked.
async fn conversation_for(cx: &Writer, said: &Said) -> Result<(ConversationId, Option<Message>)> {
    let person = &cx.actor.contact_id;
    let candidate = match &said.conversation_id {
        Some(id) => {
            let theirs =
                super::get(cx, id).await.ok().filter(|it| it.contact_id == *person && it.channel == Channel::Boardroom);
            Some(theirs.ok_or_else(|| Error::not_found("conversation", id))?.id)
        }
        None if said.new_conversation => None,
        None => super::latest(cx, person, Channel::Boardroom).await?,
    };
    if let Some(id) = candidate {
        let recent = messages::history(cx, &id, None, 10).await?;
        let last = recent
            .iter()
            .rfind(|it| !matches!(it.kind, MessageKind::Briefing | MessageKind::Approval | MessageKind::Event));
        let awaited = last.filter(|it| it.direction == Direction::Out && it.kind != MessageKind::Reply);
        if said.conversation_id.is_some() || awaited.is_some() || last.is_none() {
            return Ok((id, awaited.cloned()));
        }
    }
    Ok((super::begin(cx, person, Channel::Boardroom).await?, None))
}

/// Words that code acts on, so that no model stands between a person and their decision.
#[derive(Debug, PartialEq)]
pub enum Command {
    Approve {
        code: String,
        note: Option<String>,
    },
    Reject {
        code: String,
        note: Option<String>,
    },
    Answer {
        code: String,
        text: String,
    },
    Resume,
    /// "done T-142", "started T-142" or "blocked T-142: reason", on one line or several.
    Report(Vec<Report>),
}

#[derive(Debug, PartialEq)]
pub struct Report {
    pub task: TaskRef,
    pub status: TaskStatus,
    pub words: Option<String>,
}

impl Report {
    fn parse(line: &str) -> Option<Vec<Self>> {
        let (head, words) =
            line.split_once(':').map_or((line, None), |(head, words)| (head, Some(words.trim().to_owned())));
        let head = head.to_lowercase();
        let parts = head
            .split(|it: char| it.is_whitespace() || ",.!".contains(it))
            .filter(|part| !["", "and", "is", "are"].contains(part));
        let (tasks, verbs): (Vec<_>, Vec<_>) = parts.partition(|part| TaskRef((*part).into()).number().is_some());
        let status = match verbs[..] {
            ["done" | "completed" | "finished"] => TaskStatus::Completed,
            ["started" | "unblocked"] => TaskStatus::InProgress,
            ["blocked"] => TaskStatus::Blocked,
            _ => return None,
        };
        let report = |task: &str| Self {
            task: TaskRef(task.to_uppercase()),
            status,
            words: words.clone().filter(|it| !it.is_empty()),
        };
        Some(tasks.into_iter().map(report).collect::<Vec<_>>()).filter(|reports| !reports.is_empty())
    }
}

impl Command {
    pub fn parse(text: &str) -> Option<Self> {
        let text = text.trim().trim_matches(['"', '“', '”', '`']);
        let reports: Option<Vec<_>> = text.lines().filter(|line| !line.trim().is_empty()).map(Report::parse).collect();
        if let Some(reports) = reports.filter(|reports| !reports.is_empty()) {
            return Some(Self::Report(reports.into_iter().flatten().collect()));
        }
        let (verb, rest) = text.split_once(char::is_whitespace).unwrap_or((text, ""));
        let rest = rest.trim_start();
        let (subject, note) =
            rest.split_at(rest.find(|c: char| !c.is_ascii_alphanumeric() && c != '-').unwrap_or(rest.len()));
        let note = Some(note.trim_start_matches([':', ',', '.', '!', '-', '–', ' ', '\n']).trim().to_owned())
            .filter(|it| !it.is_empty());
        let code = Some(subject.to_uppercase()).filter(|code| crate::ids::is_short_code(code));
        match verb.to_lowercase().trim_end_matches(['.', '!']) {
            "approve" if !note.as_deref().is_some_and(has_reservation) => Some(Self::Approve { code: code?, note }),
            "reject" => Some(Self::Reject { code: code?, note }),
            "answer" => Some(Self::Answer { code: code?, text: note? }),
            "resume" if rest.is_empty() => Some(Self::Resume),
            _ => None,
        }
    }
}

/// "approve 7K3F but say Friday" is not consent to the call as it stands.
fn has_reservation(note: &str) -> bool {
    const RESERVATIONS: [&str; 12] =
        ["but", "if", "except", "only", "not", "no", "unless", "after", "once", "when", "change", "instead"];
    note.contains('?')
        || note.to_lowercase().split(|c: char| !c.is_alphabetic()).any(|word| RESERVATIONS.contains(&word))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_command_is_read_however_it_is_typed() {
        assert_eq!(Command::parse(" Approve  7k3f. "), Some(Command::Approve { code: "7K3F".into(), note: None }));
        let rejection = Command::Reject { code: "7K3F".into(), note: Some("too blunt".into()) };
        assert_eq!(Command::parse("reject 7K3F: too blunt"), Some(rejection));
    }

    #[test]
    fn ordinary_sentences_are_not_commands() {
        for text in [
            "don't approve 7K3F",
            "approve that",
            "approve 2026 budget",
            "resume the hiring goal",
            "",
            "approve é",
            "T-1 is not done",
            "done T-1?",
            "done",
            "approve 7K3F but say Friday",
            "approve 7K3F?",
        ] {
            assert_eq!(Command::parse(text), None, "{text}");
        }
    }
}
