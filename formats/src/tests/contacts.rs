use super::{contacts_of, import, refusal};
use crate::ReadError;

pub(super) const VCARDS: &[u8] = b"BEGIN:VCARD\r\nVERSION:2.1\r\n\
N;CHARSET=ISO-8859-1;ENCODING=QUOTED-PRINTABLE:M=FCl=\r\nler;J=F6rg\r\n\
EMAIL;INTERNET:home@example.com\r\nEMAIL;PREF;INTERNET:work@example.com\r\nEND:VCARD\r\n\
BEGIN:VCARD\r\nVERSION:4.0\r\nFN:Zo\xC3\r\n \xAB Park\r\nORG:Park\\, Lee \\; Co;Sales\r\n\
item1.EMAIL;PREF=2:b@example.com\r\nitem2.EMAIL;PREF=1:A@example.com\r\n\
TEL;VALUE=uri;TYPE=\"voice,cell\":tel:+1-555-0100\r\nEND:VCARD\r\n";

#[test]
fn google_cells_may_hold_several_values() {
    let google = import(
        "First Name,Last Name,Organization Name,Notes,E-mail 1 - Label,E-mail 1 - Value,Phone 1 - Value\n\
         Ann,Lee,Mill,,Work,Ann@Example.com ::: lee@example.com ::: ann@example.com,555 1 ::: 555 2\n",
    );
    let ann = &contacts_of(&google)[0];
    assert_eq!((google.source.as_str(), ann.name.as_str()), ("google", "Ann Lee"));
    assert_eq!(ann.emails, ["ann@example.com", "lee@example.com"]);
    assert_eq!(ann.phones, ["555 1", "555 2"]);
    assert_eq!(ann.organization.as_deref(), Some("Mill"));
}

#[test]
fn old_google_priority_and_subject_do_not_make_tasks() {
    let google = import(
        "Name,Given Name,Family Name,Priority,Subject,E-mail 1 - Value\n\
         Dr Ann Lee,Ann,Lee,,,ann@example.com\n",
    );
    assert_eq!(contacts_of(&google)[0].name, "Dr Ann Lee");
}

#[test]
fn outlook_title_is_not_the_job_title() {
    let outlook = import(
        "First Name,Last Name,Title,E-mail Address,Business Phone,Job Title\n\
         Bo,Park,Mr,bo@example.com,555 3,Miller\n",
    );
    assert_eq!(outlook.source, "outlook");
    assert_eq!(contacts_of(&outlook)[0].job_title.as_deref(), Some("Miller"));
}

#[test]
fn an_address_stands_in_for_a_name_and_a_bad_one_warns() {
    let sheet = import("Name,Email\n,cy@example.com\nDi,di@example\n,nobody\n");
    let names: Vec<&str> = contacts_of(&sheet).iter().map(|row| row.name.as_str()).collect();
    assert_eq!(names, ["cy@example.com", "Di"]);
    assert_eq!(sheet.skipped, 1);
    assert!(sheet.warnings[0].starts_with("Line 3: \"di@example\""));
}

#[test]
fn vcards_are_unfolded_decoded_and_ranked() {
    let cards = import(VCARDS);
    let [jorg, zoe] = contacts_of(&cards) else { panic!("expected two contacts") };
    assert_eq!(jorg.name, "Jörg Müller");
    assert_eq!(jorg.emails, ["work@example.com", "home@example.com"]);
    assert_eq!(zoe.name, "Zoë Park");
    assert_eq!(zoe.organization.as_deref(), Some("Park, Lee ; Co"));
    assert_eq!(zoe.emails, ["a@example.com", "b@example.com"]);
    assert_eq!(zoe.phones, ["+1-555-0100"]);
}

#[test]
fn a_cut_off_vcard_is_refused() {
    assert_eq!(refusal(&VCARDS[..VCARDS.len() - 20]), ReadError::UnfinishedCard { line: 8 });
}
