"""Pages with just as much of prosilver's structure as the referee reads."""

import re
from html import escape

_TAGS = {
    "[quote]": '<blockquote class="uncited"><div>',
    "[/quote]": "</div></blockquote>",
    "[size=85]": '<span style="font-size:85%">',
    "[/size]": "</span>",
}


def page(content, user, zone="UTC"):
    mode = "logout" if user else "login"
    footer = f'<div id="page-footer"><ul><li>All times are {zone}</li></ul></div>' if zone else ""
    return f'<html><title>Board</title><a href="./ucp.php?mode={mode}">{mode}</a>{content}{footer}</html>'


def notice(text):
    return f'<div id="message"><p>{text}</p></div>'


def form(name, action, hidden, content=""):
    fields = "".join(f'<input type="hidden" name="{key}" value="{value}">' for key, value in hidden.items())
    return f'<form id="{name}" action="{escape(action)}">{content}{fields}</form>'


def rendered(text, old=False):
    html = []
    for index, part in enumerate(re.split(r"\[code\]\n?(.*?)\[/code\]", text, flags=re.DOTALL)):
        part = escape(part)
        if index % 2 == 0:
            prose = re.sub("|".join(map(re.escape, _TAGS)), lambda tag: _TAGS[tag[0]], part)
            html.append(prose.replace("\n", "<br />" if old else "<br>\n"))
        elif old:
            code = part.replace("  ", "&nbsp; ").replace("\n", "<br />")
            html.append(f'<dl class="codebox"><dt>Code: Select all</dt><dd><code>{code}</code></dd></dl>')
        else:
            html.append(f'<div class="codebox"><p>Code: Select all</p><pre><code>{part}</code></pre></div>')
    return f'<div class="content">{"".join(html)}</div>'


def member(name, members, old=False):
    if name not in members:
        return escape(name)
    address = f"member{members[name]}.html" if old else f"./memberlist.php?mode=viewprofile&amp;u={members[name]}"
    return f'<a href="{address}">{escape(name)}</a>'


def post(stored, members, old, exact):
    shown = f"{stored.at:%Y-%m-%d %H:%M:%S}" if exact else f"{stored.at:%a %b %d, %Y %I:%M %p}"
    time = shown if old else f'<time datetime="{stored.at.isoformat()}">{shown}</time>'
    editor = stored.editor and member(stored.editor, members, old)
    mark = f'<div class="notice">Last edited by {editor} on {shown}, edited {stored.edits} times in total.</div>'
    return (
        f'<div id="p{stored.id}" class="post"><div class="postbody"><h3>{escape(stored.subject)}</h3>'
        f'<p class="author">by <strong>{member(stored.author, members, old)}</strong> &raquo; {time}</p>'
        f'{rendered(stored.text, old)}{mark if editor else ""}<div class="signature">::: resign :::</div></div></div>'
    )


def topic(posts, start, size, members, old=False, exact=True):
    number = posts[0].topic
    rewritten = f"patterns-game-2-t{number}{f'-{start}' if start else ''}.html"
    link = rewritten if old else f"./viewtopic.php?t={number}&amp;start={start}"
    return (
        f'<h2><a href="{link}">Patterns</a></h2>'
        f'<a href="./posting.php?mode=reply{"&amp;f=2" * old}&amp;t={number}">Reply</a>'
        f'<div class="pagination">{len(posts)} posts <strong>{start // size + 1}</strong></div>'
    ) + "".join(post(each, members, old, exact) for each in posts[start : start + size])


def message(stored, members):
    return (
        f'<div id="post-{stored.id}" class="post"><h3>{escape(stored.subject)}</h3><p class="author">'
        f"<strong>Sent:</strong> {stored.at:%Y-%m-%d %H:%M:%S}<br><strong>From:</strong> "
        f"{member(stored.author, members)}</p>{rendered(stored.text)}</div>"
    )


def folder(messages, members, on_hold, hidden):
    rows = "".join(
        f'<li class="row"><dl class="{"pm_read" if each.folder == "read" else "pm_unread"}"><dt>'
        f'<a class="topictitle">{escape(each.subject)}</a> by {member(each.author, members)}'
        f' &raquo; {each.at:%Y-%m-%d %H:%M:%S}</dt><dd><input type="checkbox" name="marked_msg_id[]" value="{each.id}">'
        "</dd></dl></li>"
        for each in messages
    )
    held = f'<div class="notice">You have {on_hold} on hold. <a href="./ucp.php?release=1">Release</a></div>'
    return form("viewfolder", "./ucp.php?i=pm", hidden, f"{held if on_hold else ''}<ul>{rows}</ul>")
