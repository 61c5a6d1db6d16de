"""Write quiz banks as a QTI 1.2 package, in the dialect of Canvas's own exporter (lib/cc/qti)."""

import zipfile
from collections.abc import Iterable, Iterator
from decimal import Decimal
from pathlib import Path

from lxml import etree
from lxml.builder import ElementMaker

from tools.quizzes.bank import FIGURE_URL_PREFIX, Bank, BankQuestion

QTI_NAMESPACE = "http://www.imsglobal.org/xsd/ims_qtiasiv1p2"
MANIFEST_NAMESPACE = "http://www.imsglobal.org/xsd/imsccv1p1/imscp_v1p1"
QUESTION_TYPES = {
    "choice": "multiple_choice_question",
    "number": "numerical_question",
    "explain": "essay_question",
}
RESPONSE_ID = "response1"

Q = ElementMaker(namespace=QTI_NAMESPACE, nsmap={None: QTI_NAMESPACE})
M = ElementMaker(namespace=MANIFEST_NAMESPACE, nsmap={None: MANIFEST_NAMESPACE})


def write_qti_package(banks: Iterable[Bank], path: Path) -> None:
    """Write a zip with one quiz for each of `banks`."""
    resources = M.resources()
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:

        def add_resource(name: str, contents: bytes, resource_type: str) -> None:
            archive.writestr(name, contents)
            attributes = {"identifier": f"knnb-{Path(name).stem}", "type": resource_type}
            resources.append(M.resource(M.file(href=name), attributes, href=name))

        for bank in banks:
            section = Q.section(*map(_make_item, bank.questions), ident="root_section")
            quiz = Q.questestinterop(
                Q.assessment(section, ident=f"knnb-{bank.id}", title=bank.title)
            )
            add_resource(f"{bank.id}.xml", _serialize_xml(quiz), "imsqti_xmlv1p2")
            for question in bank.questions:
                for name, contents in question.figures.items():
                    add_resource(f"figures/{name}", contents, "webcontent")
        metadata = M.metadata(M.schema("IMS Content"), M.schemaversion("1.1.3"))
        manifest = M.manifest(metadata, M.organizations(), resources, identifier="knnb-quizzes")
        archive.writestr("imsmanifest.xml", _serialize_xml(manifest))


def _make_item(question: BankQuestion) -> etree._Element:
    metadata = {"question_type": QUESTION_TYPES[question.kind], "points_possible": "1"}
    fields = [Q.qtimetadatafield(Q.fieldlabel(k), Q.fieldentry(v)) for k, v in metadata.items()]
    prompt = question.prompt.replace(FIGURE_URL_PREFIX, "figures/")
    score = Q.decvar(maxvalue="100", minvalue="0", varname="SCORE", vartype="Decimal")
    return Q.item(
        Q.itemmetadata(Q.qtimetadata(*fields)),
        Q.presentation(_make_material(prompt), _make_response(question)),
        Q.resprocessing(Q.outcomes(score), *_make_conditions(question)),
        *(
            Q.itemfeedback(Q.flow_mat(_make_material(html)), ident=feedback_id)
            for feedback_id, html in _collect_feedback(question).items()
        ),
        ident=f"knnb-{question.id}",
        title=question.id,
    )


def _make_response(question: BankQuestion) -> etree._Element:
    if question.kind == "choice":
        labels = [
            Q.response_label(_make_material(answer.text), ident=str(answer_id))
            for answer_id, answer in enumerate(question.answers, 1)
        ]
        return Q.response_lid(Q.render_choice(*labels), ident=RESPONSE_ID, rcardinality="Single")
    field_type = {"fibtype": "Decimal"} if question.kind == "number" else {}
    field = Q.render_fib(Q.response_label(ident="answer1"), field_type)
    return Q.response_str(field, ident=RESPONSE_ID, rcardinality="Single")


def _collect_feedback(question: BankQuestion) -> dict[str, str]:
    if question.kind == "choice":
        return {f"{index}_fb": answer.feedback for index, answer in enumerate(question.answers, 1)}
    if question.kind == "number":
        correct = next(answer for answer in question.answers if answer.is_correct)
        return {"correct_fb": correct.feedback, "general_incorrect_fb": question.solution}
    return {"general_fb": question.solution}


def _make_conditions(question: BankQuestion) -> Iterator[etree._Element]:
    if question.kind == "explain":
        yield _make_condition(Q.other(), feedback_id="general_fb")
    elif question.kind == "choice":
        for answer_id in range(1, len(question.answers) + 1):
            yield _make_condition(
                _make_comparison("varequal", answer_id), feedback_id=f"{answer_id}_fb"
            )
        correct_id = 1 + [answer.is_correct for answer in question.answers].index(True)
        yield _make_condition(_make_comparison("varequal", correct_id), is_correct=True)
    else:
        # Canvas imports every numeric condition as a correct answer, so a wrong value gets none.
        value = next(Decimal(repr(a.value)) for a in question.answers if a.is_correct)
        margin = Decimal(repr(question.tolerance))
        bounds = Q(
            "and",
            _make_comparison("vargte", value - margin),
            _make_comparison("varlte", value + margin),
        )
        test = Q("or", _make_comparison("varequal", value), bounds)
        yield _make_condition(test, feedback_id="correct_fb", is_correct=True)
        yield _make_condition(Q.other(), feedback_id="general_incorrect_fb")


def _make_condition(
    test: etree._Element, *, feedback_id: str = "", is_correct: bool = False
) -> etree._Element:
    condition = Q.respcondition(Q.conditionvar(test), {"continue": "No" if is_correct else "Yes"})
    if is_correct:
        condition.append(Q.setvar("100", action="Set", varname="SCORE"))
    if feedback_id:
        condition.append(Q.displayfeedback(feedbacktype="Response", linkrefid=feedback_id))
    return condition


def _make_comparison(operator: str, value: int | Decimal) -> etree._Element:
    return Q(operator, f"{Decimal(value):f}", respident=RESPONSE_ID)


def _make_material(html: str) -> etree._Element:
    return Q.material(Q.mattext(f"<div>{html}</div>", texttype="text/html"))


def _serialize_xml(element: etree._Element) -> bytes:
    return etree.tostring(element, xml_declaration=True, encoding="UTF-8", pretty_print=True)
