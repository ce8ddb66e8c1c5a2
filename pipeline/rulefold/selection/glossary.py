"""Everyday words for changes to code, so that a task in one language finds rules written in another."""

from rulefold.base.words import terms

# Each row, up to its semicolon, gives one meaning in English, Korean and Chinese.
_ROWS = """
add 추가 添加; create 생성 创建; change 변경 修改; edit 수정 编辑; remove 제거 移除; delete 삭제 删除; move 이동 移动;
rename name 이름 命名; replace 교체 替换; split 분리 拆分; merge 병합 合并; extract 추출 提取; reuse 재사용 复用;
duplicate 중복 重复; share 공용 共享; declare 선언 声明; call 호출 调用; return 반환 返回; validate 검증 校验;
file 파일 文件; folder 폴더 目录; function 함수 函数; variable 변수 变量; constant 상수 常量; type 타입 类型;
object 객체 对象; array 배열 数组; list 목록 列表; field 필드 字段; class 클래스; module 모듈 模块;
parameter argument 매개변수 인자 参数; signature 시그니처 签名; interface 인터페이스 接口; contract 계약;
component 컴포넌트 组件; page screen 화면 页面; route 라우트 路由; state 상태 状态; event 이벤트 事件;
handler 핸들러; callback 콜백 回调; render 렌더 渲染; style 스타일 样式; selector 선택자 选择器; color 색상 颜色;
layout 레이아웃 布局; form 폼 表单; button 버튼 按钮; image 이미지 图片; comment 주석 注释; document 문서 文档;
test 테스트 测试; error 오류 에러 错误; log 로그 日志; request 요청 请求; response 응답 响应; query 쿼리 查询;
database 데이터베이스 数据库; index 인덱스 索引; cache 캐시 缓存; async 비동기 异步; performance 성능 性能;
security 보안 安全; accessibility 접근성 无障碍; config 설정 配置; dependency 의존성 依赖; import 导入; export 导出
"""
GROUPS = [[terms(word) for word in row.split()] for row in _ROWS.split(";")]
"""Words that mean the same. Each word is a list of terms, since a Korean or Chinese word may have several."""


def with_translations(query: list[str]) -> list[str]:
    """The query's terms, followed by those of every word that means the same as one of its words. Each comes once."""
    present = set(query)
    widened = list(query)
    for group in GROUPS:
        if any(present.issuperset(word) for word in group):
            for word in group:
                widened += word
    return list(dict.fromkeys(widened))
